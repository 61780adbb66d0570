from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from dallah.shop.catalog.categories import Tree
from dallah.shop.catalog.models import Category
from dallah.shop.store.models import Store
from dallah.web.backoffice.forms.base import Form
from dallah.web.backoffice.forms.categories import category_choices
from dallah.web.backoffice.forms.fields import QuantityField, column_field, lines
from dallah.web.backoffice.forms.pictures import PictureField


class CategoryForm(Form):
    name = column_field(Category, "name")
    name_en = column_field(Category, "name_en")
    description = column_field(Category, "description", widget=lines(3))
    description_en = column_field(Category, "description_en", widget=lines(3))
    picture = PictureField(label=_("Picture"))
    parent = forms.TypedChoiceField(
        label=_("Parent category"), required=False, coerce=int, empty_value=None
    )
    position = QuantityField(
        label=_("Position"), required=False, help_text=_("Lower numbers come first.")
    )
    slug = column_field(Category, "slug", help_text=_("Leave it empty to use the name."))

    def __init__(self, store: Store, category: Category, **options: Any) -> None:
        super().__init__(store, **options)
        self.initial = {name: category.serializable_value(name) for name in self.fields}
        tree = Tree()
        places = category_choices(tree, without=tree.family_ids(category) if category.pk else ())
        self.set_choices("parent", [("", _("None: a main category")), *places])

    def apply_to(self, category: Category) -> None:
        values = dict(self.cleaned_data)
        category.parent_id = values.pop("parent")
        category.position = values.pop("position") or 0
        for name, value in values.items():
            setattr(category, name, value)
