import pytest

from tests.harness.contributions import table_csv
from tests.portal.chromium import admin_page

pytestmark = [pytest.mark.live, pytest.mark.browser]


def test_a_table_is_added_from_the_docs_page_with_only_a_file_and_a_target(make_server):
    server = make_server(start=False, migrated=True).start_web()
    with admin_page(server) as page:
        page.goto("/api/v1/docs/")
        page.locator("#operations-datasets-datasets_create .opblock-summary-control").click()
        page.get_by_role("button", name="Try it out").click()
        file = {"name": "sales.2024.v2.csv", "mimeType": "text/csv", "buffer": table_csv(0)}
        page.locator("[data-property-name=file] input[type=file]").set_input_files(file)
        page.locator("[data-property-name=target] input[type=text]").fill("label")
        page.wait_for_timeout(2_000)  # the page takes in what is typed only after a pause
        with page.expect_response("**/api/v1/datasets/") as sent:
            page.get_by_role("button", name="Execute").click()
        status, added = sent.value.status, sent.value.json()
    assert status == 202, added
    assert (added["name"], added["options"]) == ("sales.2024.v2", {"target": "label"})
    assert (added["group"], added["tags"], added["notes"]) == ("", [], "")
