from functools import partial
from typing import Any

from django.contrib import admin
from django.contrib.auth import admin as auth
from django.contrib.auth.models import Group
from django.http import HttpRequest

from autogrd_kb.accounts import audit, people
from autogrd_kb.accounts.admin_base import RecordAdmin, use_case_action
from autogrd_kb.accounts.forms import AdminLoginForm
from autogrd_kb.accounts.models import (
    Action,
    AuditEvent,
    DeletedRecord,
    Invitation,
    LoginFailure,
    Role,
    Token,
    User,
)
from autogrd_kb.accounts.references import texts_for
from autogrd_kb.accounts.tokens import revoke_token

admin.site.site_header = admin.site.site_title = "AutoGRD KB admin"
admin.site.login_form = AdminLoginForm
admin.site.unregister(Group)  # rights come from roles alone


@admin.register(User)
class UserAdmin(auth.UserAdmin):
    list_display = ["username", "role", "is_active", "last_login"]
    list_filter = ["role", "is_active"]
    fieldsets = [
        (None, {"fields": ["username", "password", "email", "role", "is_active", "identity"]})
    ]
    actions = [*(f"make_{role}" for role in Role.values), "switch_off", "switch_on", "unlink"]
    make_viewer = use_case_action("Make viewer", partial(people.set_role, role=Role.VIEWER))
    make_contributor = use_case_action(
        "Make contributor", partial(people.set_role, role=Role.CONTRIBUTOR)
    )
    make_admin = use_case_action("Make admin", partial(people.set_role, role=Role.ADMIN))
    switch_off = use_case_action("Switch off", partial(people.set_active, active=False))
    switch_on = use_case_action("Switch on", partial(people.set_active, active=True))
    unlink = use_case_action("Unlink from single sign-on", people.unlink)

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        # Results under no named protocol are compared by their sender's name.
        return ["role", "is_active", "identity", *(["username"] if obj else [])]

    def save_model(self, request: Any, obj: User, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        if not change:
            audit.record(request.user, Action.USER_ADDED, obj, f"As {obj.role}")

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


@admin.register(Token)
class TokenAdmin(RecordAdmin):
    list_display = ["name", "prefix", "user", "scope", "state", "expires_at", "last_used_at"]
    list_filter = ["scope"]
    search_fields = ["name", "prefix", "user__username"]
    actions = ["revoke"]
    revoke = use_case_action("Revoke", revoke_token, "Revoked")


@admin.register(Invitation)
class InvitationAdmin(RecordAdmin):
    list_display = ["__str__", "role", "created_by", "expires_at", "accepted_by"]
    list_select_related = ["created_by", "accepted_by"]
    list_filter = ["role"]
    search_fields = ["note"]
    actions = ["withdraw"]
    withdraw = use_case_action("Withdraw", people.withdraw_invitation, "Withdrawn")


@admin.register(LoginFailure)
class LoginFailureAdmin(RecordAdmin):
    list_display = ["username", "address", "created_at"]
    search_fields = ["username", "address"]

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return True  # which lets someone who is locked out try again


@admin.register(AuditEvent)
class AuditEventAdmin(RecordAdmin):
    list_display = ["created_at", "actor", "action", "subject", "detail"]
    list_select_related = ["actor"]
    list_filter = ["action", "created_at"]
    search_fields = ["subject_parts", "detail_parts", "actor__username", "=dataset_id"]
    fields = readonly_fields = ("created_at", "actor", "action", "subject", "detail", "dataset_id")

    def subject(self, event: AuditEvent) -> str:
        return texts_for(None, [event.subject_parts])[0]

    def detail(self, event: AuditEvent) -> str:
        return texts_for(None, [event.detail_parts])[0]


@admin.register(DeletedRecord)
class DeletedRecordAdmin(RecordAdmin):
    list_display = ["name", "model", "record_id", "merged_into"]
    list_filter = ["model"]
    search_fields = ["name"]
