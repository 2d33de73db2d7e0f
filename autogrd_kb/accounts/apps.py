from django.apps import AppConfig
from django.db.models.signals import pre_delete


class AccountsConfig(AppConfig):
    name = "autogrd_kb.accounts"

    def ready(self) -> None:
        # Models cannot be imported while apps load.
        from autogrd_kb.accounts import references

        for model in references.NAMED_AFTER_DELETION:
            pre_delete.connect(references.keep_name, sender=model)
