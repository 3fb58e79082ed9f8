from django.apps import apps


def row_counts(*, but=()):
    """How many rows each table has, outside these apps."""
    return {one._meta.label: one._base_manager.count() for one in apps.get_models() if one._meta.app_label not in but}
