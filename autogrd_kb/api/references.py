"""References to other records, named for whoever asks."""

from functools import cached_property

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from autogrd_kb.accounts.references import Reference, names_for
from autogrd_kb.api.access import user_of
from autogrd_kb.api.schema import schema_of


@extend_schema_field(schema_of(list[str]))
class NamesField(serializers.Field):
    """A list of references as names, without those that the reader may not see."""

    def to_representation(self, references: list[Reference]) -> list[str]:
        return [self._names[each] for each in references if each in self._names]

    @cached_property
    def _names(self) -> dict[Reference, str]:
        """Looked up once for a whole page of records."""
        is_page = isinstance(self.root, serializers.ListSerializer)
        records = self.root.instance if is_page else [self.root.instance]
        references = (each for row in records or () for each in self.get_attribute(row) or ())
        return names_for(user_of(self.context["request"]), references)
