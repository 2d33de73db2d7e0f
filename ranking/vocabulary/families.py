"""The algorithm families of the AutoGRD paper: 17 for classification and 10 for regression."""

from dataclasses import dataclass, replace

from ranking.vocabulary.errors import InputError
from ranking.vocabulary.tasks import Task


@dataclass(frozen=True)
class FamilyDefinition:
    task: Task
    name: str
    title: str
    aliases: tuple[str, ...] = ()


_C, _R = Task.CLASSIFICATION, Task.REGRESSION

# For an algorithm of unknown kind. The paper lists it for classification only.
OTHER = FamilyDefinition(_C, "other", "Other methods", ("OM",))
FAMILIES = (
    FamilyDefinition(_C, "discriminant-analysis", "Discriminant analysis", ("DA",)),
    FamilyDefinition(_C, "bayesian", "Bayesian", ("BY",)),
    FamilyDefinition(_C, "neural-network", "Neural networks", ("NNET",)),
    FamilyDefinition(_C, "svm", "Support vector machines", ("SVM",)),
    FamilyDefinition(_C, "decision-tree", "Decision trees", ("DT",)),
    FamilyDefinition(_C, "rule-based", "Rule-based", ("RL",)),
    FamilyDefinition(_C, "boosting", "Boosting", ("BST",)),
    FamilyDefinition(_C, "bagging", "Bagging", ("BAG",)),
    FamilyDefinition(_C, "stacking", "Stacking", ("STC",)),
    FamilyDefinition(_C, "random-forest", "Random forests", ("RF",)),
    FamilyDefinition(_C, "other-ensemble", "Other ensembles", ("OEN",)),
    FamilyDefinition(_C, "glm", "Generalised linear models", ("GLM",)),
    FamilyDefinition(_C, "nearest-neighbors", "Nearest neighbours", ("NN",)),
    FamilyDefinition(_C, "partial-least-squares", "Partial least squares", ("PLSR",)),
    FamilyDefinition(_C, "logistic-regression", "Logistic regression", ("LMR",)),
    FamilyDefinition(_C, "adaptive-splines", "Adaptive splines", ("MARS",)),
    OTHER,
    FamilyDefinition(_R, "gaussian-process", "Gaussian processes", ("GP",)),
    FamilyDefinition(_R, "nearest-neighbors", "Nearest neighbours", ("NN",)),
    FamilyDefinition(_R, "bagging", "Bagging and stacking", ("BAG", "STC", "stacking")),
    FamilyDefinition(_R, "svm", "Support vector machines", ("SVM",)),
    FamilyDefinition(_R, "neural-network", "Neural networks", ("NNET",)),
    FamilyDefinition(_R, "linear", "Linear models", ("GLM", "glm")),
    FamilyDefinition(_R, "boosting", "Boosting", ("BST",)),
    FamilyDefinition(_R, "decision-tree", "Decision trees", ("DT",)),
    FamilyDefinition(_R, "random-forest", "Random forests", ("RF",)),
    FamilyDefinition(_R, "bayesian", "Bayesian", ("BY",)),
)


def families_of(task: Task) -> tuple[FamilyDefinition, ...]:
    return tuple(family for family in FAMILIES if family.task == task)


def find_family(name: str, task: Task) -> FamilyDefinition | None:
    """The family with this slug or code, in any letter case."""
    wanted = name.strip().lower()
    for family in (*families_of(task), replace(OTHER, task=task)):
        if wanted == family.name or wanted in map(str.lower, family.aliases):
            return family
    return None


def family_for(task: Task, name: str) -> FamilyDefinition:
    """As `find_family`, but an unknown name is refused with the choices."""
    if family := find_family(name, task):
        return family
    choices = ", ".join(family.name for family in families_of(task))
    raise InputError(f"{name!r} is not a {task} family. Use one of: {choices}.")
