//! A help centre as knowledge.

use crate::support::fake::Fake;
use crate::support::prelude::*;

fn html(body: &str) -> Answer {
    Answer::new(200, format!("<header>Shop menu</header>{body}<footer>Imprint</footer>")).header("content-type", "text/html")
}

fn site(mut page: impl FnMut(&str) -> Option<Answer> + Send + 'static) -> Fake {
    Fake::start(|call| call.path.clone(), move |call| page(&call.path).unwrap_or(Answer::new(404, "")))
}

async fn crawl(app: &TestApp, fields: Value) -> Value {
    app.staff.post("/agents/front/sites", fields).await.ok();
    finished(app).await
}

async fn finished(app: &TestApp) -> Value {
    app.hurry("the crawl", async || {
        app.is_idle() && ["ready", "failed"].contains(&app.last_import().await["state"].as_str().unwrap())
    })
    .await;
    app.last_import().await
}

fn help_centre() -> Fake {
    site(|path| match path {
        "/robots.txt" => Some(Answer::new(200, "User-agent: *\nDisallow: /help/staff\nCrawl-delay: 30")),
        "/help" => Some(Answer::new(301, "").header("location", "/help/home")),
        "/help/home" => Some(html(
            r##"<a href="returns#top">a</a> <a href="returns">b</a> <a href="staff">c</a> <a href="/shop">d</a> <a href="gone">e</a> <a href="old">f</a>"##,
        )),
        "/help/returns" => Some(html(r#"<h1>Returning a kettle</h1><p>Use the <a href="../form">form</a>.</p>"#)),
        "/help/old" => Some(html(r#"<meta name="ROBOTS" content="noindex"><h1>Old prices</h1><p>One euro.</p>"#)),
        _ => None,
    })
}

#[tokio::test]
async fn a_help_centre_is_crawled_politely_and_its_pages_are_linked() {
    let (app, site) = (TestApp::on_builtin().await, help_centre());
    let start = app.now();
    assert_eq!(crawl(&app, json!({ "url": format!("{}/help", site.url) })).await["state"], "ready");
    let calls = site.all_calls();
    assert_eq!(
        Vec::from_iter(calls.iter().map(|call| &call.path)),
        ["/robots.txt", "/help", "/help/home", "/help/returns", "/help/gone", "/help/old"]
    );
    assert!(calls.iter().all(|call| call.headers["user-agent"].starts_with("sotto/")) && app.now() - start >= 5 * 30_000);
    assert_eq!(app.ask("Returning a kettle").await, [format!("Use the [form]({0}/form).\n\n{0}/help/returns", site.url)]);
    assert!(app.ask("Old prices").await[0].starts_with("I couldn't find"));
}

#[tokio::test]
async fn a_sitemap_is_read_again_on_schedule_and_a_failed_reading_changes_nothing() {
    let (app, site) = (TestApp::on_builtin().await, site(|_| None));
    let serve = |page: Answer| {
        let url = site.url.clone();
        site.usually(move |call| match call.path.as_str() {
            "/sitemap.xml" => {
                Answer::new(200, format!("<sitemapindex><sitemap><loc>{url}/more.xml</loc></sitemap></sitemapindex>"))
                    .header("content-type", "text/xml")
            }
            "/more.xml" => Answer::new(200, format!("<urlset><url><loc> {url}/a?x=1&amp;y=2 </loc></url></urlset>"))
                .header("content-type", "text/xml"),
            "/a?x=1&y=2" => page.clone(),
            _ => Answer::new(404, ""),
        });
    };
    serve(html("<h1>Opening hours</h1>From 8."));
    let file = format!("knowledge = [{{ url = \"{}/sitemap.xml\", refresh_hours = 6 }}]\nmodel = \"builtin\"", site.url);
    app.apply(&team(&[], "").replace("model = \"main/front\"", &file), &[]).await;
    finished(&app).await;
    let latin =
        Answer::new(200, b"<h1>Opening hours</h1>From 9, caf\xe9 too.").header("content-type", "text/html; charset=ISO-8859-1");
    for (page, state) in [(latin, "ready"), (Answer::new(503, ""), "failed")] {
        serve(page);
        site.take_calls();
        app.skip(6 * 3_600);
        app.hurry("the refresh", async || !site.all_calls().is_empty()).await;
        assert_eq!(finished(&app).await["state"], state);
        assert!(app.ask("Opening hours?").await[0].starts_with("From 9, café too."));
    }
    app.apply(&team(&[], "").replace("model = \"main/front\"", "knowledge = []"), &[]).await;
    assert!(
        app.staff.get("/imports").await.ok()["items"] == json!([])
            && app.staff.get("/agents/front").await.ok()["knowledge"] == json!([])
    );
}

#[tokio::test]
async fn endless_huge_forbidden_and_private_sites_are_refused() {
    let app = TestApp::on_builtin().await;
    let endless = site(|path| {
        path.strip_prefix("/day/")
            .map(|day| html(&format!("Day {day}. <a href='/day/{}'>Next</a>", day.parse().unwrap_or(0) + 1)))
    });
    let huge = site(|_| Some(html(&(0..6_000).map(|page| format!("<a href='/{page}'>Page</a>")).collect::<String>())));
    let closed = site(|_| Some(Answer::new(200, "User-agent: sotto\nDisallow: /")));
    for (url, cause) in [
        (format!("{}/day/", endless.url), "endless"),
        (huge.url.clone(), "more than 5000 pages"),
        (closed.url.clone(), "robots.txt"),
    ] {
        let import = crawl(&app, json!({ "url": url })).await;
        assert!(import["state"] == "failed" && import["remark"].as_str().unwrap().contains(cause), "{import}");
    }
    assert!(endless.all_calls().len() < 60 && huge.all_calls().len() == 2 && closed.all_calls().len() == 1);

    let guarded = TestApp::start_with(&team(&[], ""), &["--allow-networks="]).await;
    assert!(crawl(&guarded, json!({ "url": closed.url })).await["remark"].as_str().unwrap().contains("SOTTO_ALLOW_NETWORKS"));
    assert_eq!(closed.all_calls().len(), 1);
}

#[tokio::test]
async fn an_import_shows_its_progress_and_an_internal_site_is_never_linked() {
    let (app, site, gate) = (TestApp::usual().await, help_centre(), Gate::new());
    site.script("/help/gone", [Answer::new(404, "").after(&gate)]);
    let admin = app.person("admin").await;
    admin.post("agents/front/knowledge", &[("url", &format!("{}/help", site.url)), ("internal", "true")]).await.says("Reading");
    app.hurry("the second page", async || !site.calls("/help/gone").is_empty()).await;
    admin.get("agents/front/knowledge").await.says(" of 6 pages");
    gate.cancel();
    finished(&app).await;
    for internal in [true, false] {
        app.staff
            .call("PATCH", "/agents/front/knowledge", json!({ "name": format!("{}/help", site.url), "internal": internal }))
            .await
            .ok();
        app.ask("Returning a kettle").await;
        let call = app.model.calls("front").pop().unwrap();
        assert!(call.mentions("Use the") && call.mentions(&site.url) != internal, "{}", call.body);
    }
}

#[tokio::test]
async fn a_site_with_twin_lists_a_locked_file_and_an_old_charset_is_read_whole_and_a_sign_in_page_does_not_replace_it() {
    let list = |link: &str| {
        html(&format!(r#"<h1>Articles</h1><p>Pick one.</p><h2>List</h2><a href="{link}">{link}</a> <a href="locked">.</a>"#))
    };
    let site = site(move |path| match path {
        "/" => Some(html(r#"<a href="one">a</a> <a href="two">b</a>"#)),
        "/one" => Some(list("tents")),
        "/two" => Some(list("cafe")),
        "/tents" => Some(html("<h1>Tents</h1>Two kinds.")),
        "/cafe" => {
            Some(Answer::new(200, b"<meta charset=latin1><h1>Coffee</h1>In the caf\xe9.").header("content-type", "text/html"))
        }
        "/locked" => Some(Answer::new(200, &include_bytes!("data/locked.pdf")[..]).header("content-type", "application/pdf")),
        _ => None,
    });
    let app = TestApp::on_builtin().await;
    let import = crawl(&app, json!({ "url": site.url })).await;
    assert!(import["state"] == "ready" && import["remark"].as_str().unwrap().contains("password"), "{import}");
    site.usually(|_| html("<h1>Sign in</h1>With your password."));
    site.take_calls();
    app.skip(24 * 3_600);
    app.hurry("the refresh", async || !site.all_calls().is_empty()).await;
    assert!(finished(&app).await["remark"].as_str().unwrap().starts_with("only 1 of its 3"));
    assert!(app.ask("Coffee?").await[0].starts_with("In the café."));
    assert_eq!(crawl(&app, json!({ "url": site.url })).await["state"], "ready");
}

#[tokio::test]
async fn a_site_that_keeps_doubling_is_refused_early() {
    let site = site(|path| Some(html(&format!(r#"<h1>At {path}</h1>Text. <a href="a/">a</a> <a href="b/">b</a>"#))));
    let import = crawl(&TestApp::on_builtin().await, json!({ "url": site.url })).await;
    assert!(import["remark"].as_str().unwrap().contains("endless") && site.all_calls().len() < 140, "{import}");
}
