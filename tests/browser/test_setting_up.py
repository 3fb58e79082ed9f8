from django.urls import reverse

from tests.support.factories import make_agent, make_user

PHONE = {"width": 360, "height": 800}


def test_forms_with_long_choices_fit_a_phone(open_page):
    agent = make_agent(name="The assistant of the furniture shop on Harbour Lane, weekends only")
    page = open_page(make_user("administrator", agent), viewport=PHONE)
    for table in ("agent", "user"):
        page.goto(reverse(f"admin:agents_{table}_add"))
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"], table
