"""The modules of `assets/` and Dash, together. tests/assets tests the modules by themselves."""

from playwright.sync_api import expect


def test_every_callback_that_python_names_is_in_the_scripts(page):
    page.goto("/data")
    callbacks = page.request.get("/_dash-dependencies").json()
    named = [one["clientside_function"] for one in callbacks if one["clientside_function"]]
    missing = page.evaluate(
        "(named) => named.filter((one) => !dash_clientside[one.namespace]?.[one.function_name])",
        named,
    )
    assert named
    assert missing == []


def test_dash_waits_for_a_module_that_is_slow_to_come(page):
    def send_late(route):
        page.wait_for_function("'DashRenderer' in window")
        page.wait_for_timeout(500)
        route.continue_()

    page.route("**/shell/address.js", send_late)
    page.goto("/runs")
    expect(page.get_by_text("No saved runs yet")).to_be_visible()


def test_a_link_opens_its_screen_afresh_each_time_without_loading_the_page(page):
    page.goto("/data")
    page.evaluate("window.isSamePage = true")
    for _ in range(2):
        page.locator("main").evaluate("(main) => main.classList.add('old')")
        page.get_by_role("link", name="Runs").click()
        expect(page.locator("main:not(.old)")).to_contain_text("No saved runs yet")
    assert page.evaluate("window.isSamePage")
