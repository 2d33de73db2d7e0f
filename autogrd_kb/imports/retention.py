from autogrd_kb.imports.models import Import


def prune() -> None:
    """The name of a file goes when the last of its datasets does."""
    Import.objects.filter(events=None).delete()
