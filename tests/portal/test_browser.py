"""The portal in a real browser, against the real server and workers, with the starter pack."""

import re

import pytest
from playwright.sync_api import expect

from tests.harness.contributions import table_csv
from tests.portal.chromium import PHONE, admin_page

pytestmark = [pytest.mark.live, pytest.mark.browser]


@pytest.fixture(scope="module")
def server(make_shared_server):
    # Training would only compete for the processor with what these tests wait for.
    return make_shared_server(starter=True, AUTOGRD_RETRAIN_DELAY_SECONDS="3600")


@pytest.fixture
def page(server):
    with admin_page(server) as (page, errors):
        yield page
    assert errors == []


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def follow(page, name):
    page.get_by_role("main").get_by_role("link", name=name, exact=True).click()


def test_from_login_through_upload_advice_verify_and_submit_to_retract(page):
    file = {"name": "sales.csv", "mimeType": "text/csv", "buffer": table_csv(0, rows=120)}
    page.get_by_label("Drop a table here").set_input_files(file)
    expect(page.get_by_label("Target")).to_have_value("label")
    page.get_by_label("Name", exact=True).fill("Spring sales")
    page.get_by_label("Type of amount").select_option("ignore")
    expect(page.get_by_role("rowheader", name="amount")).to_contain_text("Left out")
    press(page, "Get advice")

    expect(page.get_by_text("Start with")).to_be_visible()
    expect(page.get_by_role("heading", level=1)).to_have_text("Spring sales")
    expect(page.get_by_text("120 rows · 3 features")).to_be_visible()
    with page.expect_response(re.compile("metric=roc_auc")):
        page.get_by_label("Metric").select_option("roc_auc")
    expect(page).to_have_url(re.compile("metric=roc_auc"))
    press(page, "Copy")
    expect(page.get_by_text("Copied.")).to_be_visible()
    code = page.evaluate("navigator.clipboard.readText()")
    assert code == page.locator("#snippet").text_content()
    compile(code, "the snippet", "exec")

    press(page, "Verify the top three")
    expect(page.get_by_role("heading", name="Measured on this table")).to_be_visible()
    expect(page.locator(".trials strong")).to_have_text([re.compile(r"0\.\d{4}")] * 3)
    expect(page.get_by_label("Metric")).to_have_value("roc_auc")

    follow(page, "Submit a result")
    page.get_by_label("Algorithm").fill("LGBMClassifier")
    page.get_by_label("Score").fill("81")
    press(page, "Submit the result")
    expect(page.get_by_text("If it is a percentage, send 0.81")).to_be_visible()
    page.get_by_label("Score").fill("0.81")
    press(page, "Submit the result")
    expect(page.get_by_text("Stored 1 result")).to_be_visible()

    page.get_by_role("checkbox", name="lightgbm").check()
    press(page, "Retract the ticked")
    page.get_by_label("Reason").fill("Scored on the training rows")
    press(page, "Retract")
    row = page.get_by_role("row").filter(has_text="lightgbm")
    expect(row).to_contain_text("Retracted admin: Scored on the training rows")


def test_the_tree_and_the_search_work_by_keyboard(page):
    page.goto("/rules/")
    page.get_by_role("link", name=re.compile("^Split 4:")).focus()
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="Split 4", exact=True)).to_be_visible()
    expect(page.locator("#split-4")).to_be_focused()

    page.goto("/datasets/")
    page.get_by_label("Search").press_sequentially("no such table")
    expect(page.get_by_text("No dataset matches")).to_be_visible()
    expect(page.get_by_label("Search")).to_be_focused()


def test_every_main_page_fits_a_phone_and_keeps_the_chosen_theme(page):
    page.set_viewport_size(PHONE)
    press(page, "Menu")
    press(page, "Light or dark")
    pages = "/ /datasets/ /datasets/map/ /datasets/1/ /datasets/1/advice/ /results/ /results/new/"
    for address in f"{pages} /algorithms/ /families/svm/ /rules/ /models/ /jobs/ /people/".split():
        assert page.goto(address).ok
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"], address
        assert page.evaluate("getComputedStyle(document.body).colorScheme") == "dark"
