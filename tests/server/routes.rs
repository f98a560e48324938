//! Every route, called by everyone. A new route fails here until `routes.txt` says who may call it.

use std::collections::{BTreeMap, BTreeSet};

use crate::support::console::PASSWORD;
use crate::support::http::{CLIENT, send};
use crate::support::prelude::*;

const ROLES: [&str; 3] = ["agent", "admin", "owner"];

/// Each route with its heading in `routes.txt`.
fn known() -> BTreeMap<&'static str, &'static str> {
    let sections = include_str!("routes.txt").split("\n[").skip(1).map(|section| section.split_once("]\n").unwrap());
    sections.flat_map(|(who, routes)| routes.lines().filter(|line| !line.is_empty()).map(move |route| (route, who))).collect()
}

#[tokio::test]
async fn each_route_lets_in_its_roles_and_nobody_else() {
    assert_eq!(sotto::web::every_route().into_iter().collect::<BTreeSet<_>>(), known().into_keys().map(str::to_owned).collect());
    let app = TestApp::usual().await;
    app.apply("workspace = \"rival\"", &[]).await;
    app.ask("A customer's secret").await;
    let conversation = app.staff.conversations().await[0]["id"].as_str().unwrap().to_owned();
    let (rival, invite) = (app.stranger(), ["person", "invite", "owner@rival.example", "--workspace=rival", "--role=owner"]);
    let link = app.home.run(&[&invite[..], &["--public-url", &app.url]].concat()).ok();
    rival.fill(&link, &[("name", "Rival"), ("password", PASSWORD)]).await.says("Overview");
    let mut callers = vec![("stranger", app.stranger(), String::new()), ("rival", rival, app.home.token("rival", "owner"))];
    for role in ROLES {
        callers.push((role, app.person(role).await, app.home.token("acme", role)));
    }
    let rank = |who| ROLES.iter().position(|role| *role == who);
    let before = (app.home.export(), app.staff.get("/audit").await.ok(), app.staff.messages().await);

    for (route, lowest) in known().into_iter().filter(|(route, _)| *route != "POST /sign-out") {
        for (who, console, token) in &callers {
            let (method, pattern) = route.split_once(' ').unwrap();
            let is_allowed = rank(lowest).is_none() || rank(who) >= rank(lowest);
            if is_allowed && (route.ends_with("/inbox/pause") || route.ends_with("/inbox/resume")) {
                continue;
            }
            // Those who may change something name nothing that exists.
            let real = [
                ("workspace", "acme"),
                ("team", "support"),
                ("agent", "billing"),
                ("channel", "web"),
                ("provider", "main"),
                ("kind", "web"),
                ("id", &conversation),
            ];
            let names = if is_allowed && method != "GET" && rank(lowest).is_some() { &real[..1] } else { &real };
            let path = names.iter().fold(pattern.to_owned(), |path, (name, value)| path.replace(&format!("{{{name}}}"), value));
            let request = console.request(method, &path.replace(['{', '}'], ""));
            let answer = send(request.bearer_auth(token)).await;
            let to_sign_in = answer.headers.get("location").is_some_and(|to| to.as_bytes().starts_with(b"/sign-in"));
            let status = if to_sign_in && lowest != "anyone" { 401 } else { answer.status };
            let is_right = match (lowest, *who) {
                ("anyone", _) => status < 500 && !answer.text.contains("A customer's secret"),
                ("own key", _) => [401, 403, 404].contains(&status),
                (_, "stranger") => status == 401,
                ("signed in", _) => ![401, 403].contains(&status),
                (_, "rival") => status == 404 && answer.text.contains("is nothing at this address"),
                _ if is_allowed => ![401, 403].contains(&status) && status < 500,
                _ => status == 403,
            };
            assert!(is_right, "{route} gave {who} {status}: {}", answer.text);
        }
    }
    assert_eq!((app.home.export(), app.staff.get("/audit").await.ok(), app.staff.messages().await), before);

    let (_, owner, token) = callers.last().unwrap();
    assert_eq!(send(owner.request("GET", "/api/v1/acme/teams")).await.status, 401);
    assert_eq!(send(CLIENT.get(format!("{}/app/acme", app.url)).bearer_auth(token)).await.status, 303);
}

#[tokio::test]
async fn the_openapi_document_has_every_operation_with_its_shapes() {
    let app = TestApp::usual().await;
    let answer = send(CLIENT.get(format!("{}/api/v1/openapi.json", app.url))).await;
    let document = &answer.json;
    for (route, lowest) in known().into_iter().filter(|(route, _)| route.contains("/api/v1/{workspace}")) {
        let (method, path) = route.split_once(' ').unwrap();
        assert_eq!(document["paths"][path][method.to_lowercase()]["description"], format!("Lowest role: {lowest}."), "{route}");
    }
    for reference in answer.text.split("\"$ref\":\"#").skip(1).map(|rest| rest.split('"').next().unwrap()) {
        assert!(document.pointer(reference).is_some(), "{reference}");
    }
    let keys = |value: &Value| value.as_object().unwrap().keys().cloned().collect::<Vec<_>>();
    assert_eq!(
        keys(&document["components"]["schemas"]["TeamView"]["properties"]),
        keys(&app.staff.get("/teams/support").await.ok())
    );
}
