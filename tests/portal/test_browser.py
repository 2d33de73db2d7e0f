"""The portal in a real browser, against the real server and workers, with the starter pack."""

import io
import re

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.harness.contributions import table_csv
from tests.harness.processes import wait_until
from tests.harness.rare_events import payments
from tests.portal.chromium import PHONE, admin_page, new_page
from tests.server.months import QUICK, month

pytestmark = [pytest.mark.live, pytest.mark.browser]
# Training would only compete for the processor with what these tests wait for.
OPTIONS = {"starter": True, "AUTOGRD_RETRAIN_DELAY_SECONDS": "3600"}


@pytest.fixture(scope="module")
def server(make_shared_server, provider):
    sign_on = provider | {"AUTOGRD_OIDC_GROUPS": "data", "no_proxy": "127.0.0.1"}
    return make_shared_server(**OPTIONS, **sign_on)


@pytest.fixture
def page(server):
    with admin_page(server) as page:
        yield page


def drop(page, label, name, content):
    page.get_by_label(label).set_input_files(
        {"name": name, "mimeType": "text/csv", "buffer": content}
    )


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def follow(page, name):
    page.get_by_role("main").get_by_role("link", name=name, exact=True).click()


def test_from_login_through_upload_advice_verify_and_submit_to_retract(page):
    drop(page, "Drop a table here", "sales.csv", table_csv(0, rows=120))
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
    page.get_by_label("Score", exact=True).fill("81")
    press(page, "Submit the result")
    expect(page.get_by_text("If it is a percentage, send 0.81")).to_be_visible()
    page.get_by_label("Score", exact=True).fill("0.81")
    press(page, "Submit the result")
    expect(page.get_by_text("Stored 1 result")).to_be_visible()

    page.get_by_role("checkbox", name="lightgbm").check()
    press(page, "Retract the ticked")
    page.get_by_label("Reason").fill("Scored on the training rows")
    press(page, "Retract")
    row = page.get_by_role("row").filter(has_text="lightgbm")
    expect(row).to_contain_text("Retracted admin: Scored on the training rows")


@pytest.mark.team
def test_from_an_upload_to_downloaded_predictions(make_server):
    server = make_server("team", **OPTIONS)
    table = pd.read_csv(io.BytesIO(table_csv(1, rows=400)))
    table["label"] = table.a.gt(0).map({True: "yes", False: "no"})
    known, unseen = table[:300], table[300:]
    with admin_page(server) as page:
        drop(page, "Drop a table here", "known.csv", known.to_csv(index=False).encode())
        press(page, "Get advice")
        expect(page.get_by_text("Start with")).to_be_visible()
        page.get_by_role("link", name="Build a model").first.click()
        page.get_by_label("Budget").fill("10")
        press(page, "Build the model")
        expect(page.get_by_role("heading", name="Confusion matrix")).to_be_visible()

        rows = unseen[["c", "amount", "b", "a"]].to_csv(index=False).encode()
        drop(page, "Drop new rows here", "unseen.csv", rows)
        with page.expect_download() as download:
            follow(page, "Predictions for unseen.csv")
        predicted = pd.read_csv(download.value.path()).label
    assert (predicted.to_numpy() == unseen.label.to_numpy()).mean() > 0.9


def test_a_challenger_is_promoted_with_one_button_and_undone_with_another(server, page):
    api = server.api()
    january = {"file": ("january.csv", month(1).to_csv(index=False))}
    api.post("datasets/", files=january, data={"target": "label", "group": "churn"})
    wait_until(lambda: api.post("groups/fit/?group=churn", json=QUICK).is_success, "the profile")
    wait_until(lambda: api.get("fits/?group=churn&state=ready").json()["results"], "the model")
    page.goto("/groups/?name=churn")
    page.get_by_placeholder("Why?").fill("Our first")
    press(page, "Promote")
    in_use = page.get_by_role("region", name="Model in use")
    expect(in_use).to_contain_text("by admin just now: Our first")
    first = in_use.get_by_role("heading").inner_text()
    page.get_by_label("Challengers").select_option("build")
    press(page, "Save")
    expect(page.get_by_text("Saved.")).to_be_visible()

    broken = month(2, rows=300, sign=-1, shift=2).to_csv(index=False).encode()
    drop(page, "Drop the next snapshot here", "february.csv", broken)
    expect(page.get_by_role("region", name="Challenger")).to_contain_text("is clearly better")
    expect(page.get_by_role("region", name="Track record")).to_contain_text("Worse")
    page.goto("/")
    follow(page, "churn")
    press(page, "Promote the challenger")
    expect(in_use).to_contain_text("up to february")
    press(page, f"Go back to {first.lower()}")
    expect(in_use.get_by_role("heading")).to_have_text(first)


def test_from_rare_events_to_ranked_rows_with_reasons_and_a_threshold_for_a_cost(page):
    drop(page, "Drop a table here", "payments.csv", payments(1500, 0).to_csv(index=False).encode())
    page.get_by_label("Target").select_option("fraud")
    press(page, "Get advice")
    expect(page.get_by_text("Start with")).to_be_visible()
    page.get_by_role("link", name="Build a model").first.click()
    page.get_by_label("Budget").fill("3")
    press(page, "Build the model")

    follow(page, "Threshold and lift")
    expect(page.get_by_role("region", name="Lift by decile").get_by_role("row")).to_have_count(11)
    page.get_by_label("Cost of a false alarm").fill("5")
    page.get_by_label("Cost of a miss").fill("95")
    press(page, "Find the threshold")
    expect(page.get_by_text("cost for each row")).to_be_visible()
    threshold = float(page.locator("#expected [name=threshold]").input_value())
    press(page, "Save this threshold")
    expect(page.get_by_text("The model uses this threshold")).to_be_visible()

    page.get_by_role("navigation", name="This model").get_by_role("link").first.click()
    page.get_by_text("Add reasons or other columns").click()
    page.get_by_label("top three reasons").check()
    new = payments(60, 1).drop(columns="fraud")
    drop(page, "Drop new rows here", "new.csv", new.to_csv(index=False).encode())
    with page.expect_download() as download:
        follow(page, "Predictions for new.csv")
    found = pd.read_csv(download.value.path())
    assert (found.fraud == "yes").equals(found["probability of yes"] > threshold)

    follow(page, "Top rows and reasons")
    first = found.loc[found["probability of yes"].idxmax()]
    top_rows = page.get_by_role("region", name="Top rows").get_by_role("row")
    expect(top_rows.nth(1)).to_contain_text(first.payment_id)
    assert first["reason 1"] == "risk"
    expect(page.locator("#reasons").get_by_role("row").nth(1)).to_contain_text("risk")


def test_logging_in_through_the_provider(server):
    with new_page(server) as page:
        page.goto("/jobs/")
        follow(page, "Log in with Corp")
        page.get_by_label("Corp login").fill("nina")
        press(page, "Continue")
        expect(page.get_by_role("heading", level=1)).to_have_text("Jobs")
        page.get_by_role("link", name="nina").click()
        expect(page.get_by_text("nina · Contributor")).to_be_visible()


def test_the_preview_keeps_what_is_typed_and_enter_adds_nothing(page):
    drop(page, "Drop a table here", "typed.csv", table_csv(2))
    page.get_by_label("Private").check()
    page.get_by_label("Target").select_option("amount")
    expect(page.get_by_role("rowheader", name="amount")).to_contain_text("Target")
    page.get_by_text("Folds, missing values and file format").click()
    page.get_by_label("Also missing").fill("yes")

    held = []  # the refresh arrives only once there is text that it could take
    page.route(page.url, lambda route: held.append(route), times=1)
    with page.expect_request(page.url):
        page.get_by_label("Encoding").click()
    page.keyboard.type("utf")
    held[0].continue_()
    expect(page.get_by_role("row", name="label").get_by_role("cell").nth(1)).not_to_have_text("0")
    page.keyboard.type("-8")
    expect(page.get_by_label("Encoding")).to_have_value("utf-8")

    with page.expect_navigation():
        page.keyboard.press("Enter")
    page.reload()
    for label, value in {"Target": "amount", "Also missing": "yes", "Encoding": "utf-8"}.items():
        expect(page.get_by_label(label)).to_have_value(value)
    expect(page.get_by_label("Private")).to_be_checked()

    press(page, "Get advice")
    with page.expect_response(re.compile("metric=mae")):
        page.get_by_label("Metric").select_option("mae")
    expect(page.get_by_role("link", name="Overview")).to_have_attribute("href", re.compile("mae"))
    page.go_back()
    expect(page.get_by_role("heading", level=1)).to_have_text("typed Private")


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
    pages += " /datasets/1/compare/ /datasets/1/fit/ /results/1/ /imports/ /account/webhooks/"
    for address in f"{pages} /algorithms/ /families/svm/ /rules/ /models/ /jobs/ /people/".split():
        assert page.goto(address).ok
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"], address
        assert page.evaluate("getComputedStyle(document.body).colorScheme") == "dark"
