from django.contrib.auth.models import Group
from django.core.management import call_command


def test_the_roles_are_made_again_after_a_flush(transactional_db):
    Group.objects.all().delete()
    call_command("flush", interactive=False)
    assert set(Group.objects.values_list("name", flat=True)) == {"reviewer", "analyst", "administrator"}
