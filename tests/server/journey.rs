//! An owner's first five minutes, in Chromium.

use crate::support::browser::Tab;
use crate::support::console::PASSWORD;
use crate::support::model;
use crate::support::prelude::*;

const QUESTION: &str = "I was charged twice and my parcel is late";
const HAS_REPLY: &str = "all('#scene [data-kind=reply]').length && !all('[data-playing]').length";

async fn sign_up(link: &str) -> Tab {
    let tab = Tab::open(link).await;
    tab.inspect("first-owner").await;
    tab.fill(&[("Your name", "Owner"), ("Email", "owner@acme.example"), ("Password", PASSWORD), ("Company", "Acme")]).await;
    tab.go("Create account").await;
    tab
}

async fn run_test(tab: &Tab) {
    tab.eval("window.left = true; all('.composer textarea')[0].focus()").await;
    tab.enter(QUESTION).await;
    tab.until("!window.left").await;
}

#[tokio::test]
#[ignore = "needs Chromium and `npm ci`"]
async fn from_the_first_link_through_a_tested_team_to_a_customers_reply() {
    let (home, model, gate) = (Home::new().await, model::start(), Gate::new());
    model.script("", vec![Answer::json(200, json!({ "data": [{ "id": "front" }, { "id": "billing" }] })); 9]);
    model.script("front", [consult(&["billing"]), say("We have refunded it.")].into_iter().cycle().take(4));
    model.script("billing", [say("It was a double charge.").after(&gate)]);
    let process = home.serve(&[("SOTTO_ALLOW_NETWORKS", "127.0.0.1")], true);
    let tab = sign_up(process.owner_link.as_ref().unwrap()).await;
    tab.inspect("overview-new").await;
    tab.go("Add a provider").await;
    tab.fill(&[("Name", "main"), ("Kind", "openai"), ("Address", &format!("{}/v1", model.url))]).await;
    tab.go("Save and test").await;
    tab.inspect("providers").await;
    tab.go("Teams").await;
    tab.inspect("teams-empty").await;
    for (name, key) in [("Front desk", "front"), ("Billing", "billing")] {
        tab.go("Agents").await;
        tab.go("New agent").await;
        assert_eq!(tab.shows("#models option", 2).await, ["billing", "front"]);
        tab.fill(&[("Name", name), ("Model", key)]).await;
        tab.go("Create agent").await;
    }
    tab.go("Teams").await;
    tab.go("New team").await;
    tab.fill(&[("Choose the coordinator", "front-desk")]).await;
    tab.go("Create team").await;
    tab.go("Add teammate").await;
    tab.fill(&[("When to ask", "Charges and refunds")]).await;
    tab.inspect("teammate-new").await;
    tab.go("Add teammate").await;
    tab.go("Approve 1 connection").await;

    run_test(&tab).await;
    tab.until("all('[data-member=billing][data-state=working]').length && !all('[data-kind=note]').length").await;
    gate.cancel();
    tab.until(HAS_REPLY).await;
    assert_eq!(
        tab.texts("#scene p").await,
        [QUESTION, "A question for billing?", "It was a double charge.", "We have refunded it."]
    );
    assert_eq!(tab.texts("[data-state=done] .who strong, [data-meter=tokens] strong").await, ["Front desk", "Billing", "360"]);

    tab.go("Go live").await;
    tab.go("Web chat").await;
    tab.go("Save and go live").await;
    tab.go("Open your web chat").await;
    tab.until("all('textarea').length").await;
    tab.eval("all('textarea')[0].focus()").await;
    tab.enter(QUESTION).await;
    assert!(tab.shows(".message.support", 1).await[0].contains("We have refunded it."));
    tab.inspect("web-chat").await;
    tab.go("Usage").await;
    assert_eq!(tab.texts("#team-activity dd").await[..2], ["2", "720"]);
    assert_eq!(*tab.complaints.lock(), [""; 0]);
}

#[tokio::test]
#[ignore = "needs Chromium and `npm ci`"]
async fn every_page_is_accessible_in_both_themes_and_on_a_phone() {
    let home = Home::new().await;
    let process = home.serve(&[], true);
    let tab = sign_up(process.owner_link.as_ref().unwrap()).await;
    tab.go("Start from a ready-written team").await;
    tab.go("Add this team").await;
    tab.inspect("team-pending").await;
    tab.go("Approve 3 connections").await;
    tab.inspect("team-approved").await;
    run_test(&tab).await;
    tab.until(HAS_REPLY).await;
    tab.inspect("test-and-watch").await;
    let pages = "teams new-team ready-team watch-it-work teams/support/settings agents new-agent agents/billing agents/billing/article
        agents/billing/chat new-provider new-channel/web new-channel/whatsapp new-channel/email usage budget people tokens audit settings
        ../shop ../shop/channels ../shop/channels/web ../shop/teams/support/teammate?agent=billing /account /sign-in /forgot";
    for page in pages.split_whitespace() {
        tab.page.goto(url::Url::parse(&process.url).unwrap().join("/app/acme/").unwrap().join(page).unwrap()).await.unwrap();
        tab.until("!all('[data-playing]').length").await;
        tab.inspect(&page.trim_start_matches(['.', '/']).replace(['/', '?', '='], "-")).await;
    }
    assert_eq!(*tab.complaints.lock(), [""; 0]);
}

#[tokio::test]
#[ignore = "needs Chromium and `npm ci`"]
async fn the_command_bar_and_the_keys_lead_everywhere() {
    let home = Home::new().await;
    let process = home.serve(&[], true);
    let tab = sign_up(process.owner_link.as_ref().unwrap()).await;
    let press = async |key: &str| {
        tab.eval(&format!("document.activeElement.dispatchEvent(new KeyboardEvent('keydown', {{ bubbles: true, {key} }}))")).await
    };
    press("key: 'k', ctrlKey: true").await;
    tab.inspect("command-bar").await;
    tab.enter("new ag").await;
    tab.until("location.pathname === '/app/acme/new-agent'").await;
    tab.eval("all('#field-name')[0].focus()").await;
    press("key: '?'").await;
    assert_eq!(tab.eval("document.activeElement.blur(); all('dialog[open]').length").await, 0);
    press("key: 'g'").await;
    press("key: 't'").await;
    tab.until("location.pathname === '/app/acme/teams'").await;
}
