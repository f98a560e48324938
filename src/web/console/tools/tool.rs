//! One tool: its form, and "Try it".

use maud::{Html, html};
use serde_json::{Map, Value};

use super::{header_fields, headers, key, manner};
use crate::actions::tool::{self as action, Trial, Tried};
use crate::actions::{self, Error};
use crate::domain::problem::Problem;
use crate::domain::role::Role;
use crate::domain::text::duration;
use crate::domain::tool::Tool;
use crate::web::console::Page;
use crate::web::console::form::Form;
use crate::web::console::parts::{alert, back, confirm, heading};
use crate::web::console::visit::Desk;
use crate::web::error::{HttpError, HttpResult};

const METHODS: [&str; 5] = ["GET", "POST", "PUT", "PATCH", "DELETE"];
const EFFECTS: [(&str, &str); 4] = [
    ("", "By its method: anything but a GET needs sign-off"),
    ("reads", "It only reads"),
    ("sign_off", "It changes something, and needs sign-off"),
    ("unchecked", "It changes something, and runs at once"),
];
const SCHEMA: &str = r#"{"type": "object", "properties": {"order": {"type": "string"}}, "required": ["order"]}"#;
const BIND_HELP: &str = "One on each line, as `customer = email`. The value comes from the verified `email`, `phone` or `user_id`, and never from the model. Without one, the tool is not offered.";
const EXAMPLES_HELP: &str =
    "One on each line. The built-in answerer uses the tool for such a message, and sends its answer to the customer as it is.";

fn stored(desk: &Desk) -> HttpResult<Option<&Tool>> {
    desk.part("key").map(|key| desk.setup().toolbox.tools.get(key).ok_or_else(HttpError::not_found)).transpose()
}

fn filled(tool: &Tool) -> Form {
    let effect = match (tool.changes.or(tool.sign_off), tool.changes(), tool.needs_sign_off()) {
        (None, ..) if tool.server.is_none() => "",
        (_, false, _) => "reads",
        (.., true) => "sign_off",
        _ => "unchecked",
    };
    Form::of([
        ("description", tool.description.clone()),
        ("method", tool.method.unwrap_or_default().to_string()),
        ("url", tool.url.clone().unwrap_or_default()),
        ("server", tool.server.clone().unwrap_or_default()),
        ("name", tool.name.clone().unwrap_or_default()),
        ("parameters", tool.parameters.as_ref().map(|schema| format!("{schema:#}")).unwrap_or_default()),
        ("bind", tool.bind.iter().map(|(name, handle)| format!("{name} = {handle}\n")).collect()),
        ("public", tool.public.to_string()),
        ("sign_off", effect.to_owned()),
        ("examples", tool.examples.join("\n")),
    ])
}

fn read(form: &Form) -> actions::Result<Tool> {
    let lines = |name| form.get(name).lines().map(str::trim).filter(|line| !line.is_empty());
    let bind = lines("bind")
        .map(|line| line.split_once('=').and_then(|(name, handle)| Some((name.trim().to_owned(), handle.trim().parse().ok()?))));
    let (changes, sign_off) = match form.get("sign_off") {
        "" => (None, None),
        "reads" => (Some(false), None),
        "unchecked" => (Some(true), Some(false)),
        _ => (Some(true), None),
    };
    Ok(Tool {
        description: form.text("description"),
        method: form.optional("method")?,
        url: form.optional("url")?,
        server: form.optional("server")?,
        name: form.optional("name")?,
        parameters: form.optional("parameters")?,
        bind: bind
            .collect::<Option<_>>()
            .ok_or_else(|| Problem::at("bind", "write each as `customer = email`, with `email`, `phone` or `user_id`"))?,
        examples: lines("examples").map(str::to_owned).collect(),
        headers: headers(form)?,
        public: form.is_on("public"),
        changes,
        sign_off,
    })
}

pub async fn show(desk: Desk) -> Page {
    let Some((server, name)) = desk.query("server").zip(desk.query("name")) else {
        return page(&desk, &stored(&desk)?.map(filled).unwrap_or_default(), &Form::default(), None);
    };
    let offer = match action::offers(&desk.gateway, &desk.actor, &server).await {
        Ok(offers) => offers.into_iter().find(|offer| offer.name == name).ok_or_else(HttpError::not_found)?,
        failed => return desk.report(failed, &desk.url("tools"), ""),
    };
    let key = crate::domain::setup::new_key(&name, "tool", |key| desk.setup().toolbox.tools.contains_key(key));
    let changes = Some(!(offer.read_only && desk.actor.is(Role::Owner)));
    let tool = Tool {
        description: offer.description,
        parameters: Some(offer.parameters),
        server: Some(server),
        name: Some(name),
        changes,
        ..Tool::default()
    };
    let mut form = filled(&tool);
    form.set("key", key);
    page(&desk, &form, &Form::default(), None)
}

pub async fn save(desk: Desk, form: Form) -> Page {
    stored(&desk)?;
    let saved = async {
        let key = key(&desk, &form, |key| desk.setup().toolbox.tools.contains_key(key))?;
        action::save(&desk.gateway, &desk.actor, key.clone(), read(&form)?).await?;
        Ok(desk.go(&desk.url(format!("tools/{key}")), "Saved. Give it to an agent on that agent's page"))
    };
    let saved = saved.await;
    form.conclude(saved, async |form| page(&desk, form, &Form::default(), None)).await
}

pub async fn try_out(desk: Desk, trial: Form) -> Page {
    let form = stored(&desk)?.map(filled).unwrap_or_default();
    let tried: Result<_, Error> = async {
        action::try_out(&desk.gateway, &desk.actor, &desk.key("key"), Trial { arguments: trial.parse("arguments")? }).await
    }
    .await;
    match tried {
        Ok(tried) => page(&desk, &form, &trial, Some(tried)),
        Err(error) => trial.conclude(Err(error), async |trial| page(&desk, &form, trial, None)).await,
    }
}

pub async fn remove(desk: Desk) -> Page {
    desk.report(action::remove(&desk.gateway, &desk.actor, desk.key("key")).await, &desk.url("tools"), "The tool is removed")
}

fn page(desk: &Desk, form: &Form, trial: &Form, tried: Option<Tried>) -> Page {
    let (stored, title) = (stored(desk)?, desk.part("key").unwrap_or("New tool"));
    let own = desk.url(if stored.is_some() { format!("tools/{title}") } else { "new-tool".to_owned() });
    let is_remote = !form.get("server").is_empty();
    let actions = stored.map(|tool| html! { (manner(tool)) (confirm(&format!("{own}/remove"), "Remove", &format!("Remove {title}?"), "Every agent loses it.")) });
    let content = html! {
        (back(&desk.url("tools"), "Tools"))
        (heading(title, "", actions.unwrap_or_default()))
        div.split {
            form.card.stack method="post" action=(own) {
                @if stored.is_none() { (form.field("key", "Name").placeholder("order_status")) }
                (form.field("description", "Description").lines(2).help("Tells the model when to use it."))
                @if is_remote {
                    p { "It calls " code { (form.get("name")) } " on the MCP server " code { (form.get("server")) } "." }
                    @for name in ["server", "name"] { input type="hidden" name=(name) value=(form.get(name)); }
                } @else {
                    (form.field("method", "Method").choices(METHODS.map(|it| (it, it))))
                    (form.field("url", "Address").placeholder("https://shop.example/api/orders/{order}").help("`{NAME}` stands for an argument. The others go into the query of a GET or DELETE, or else into a JSON body."))
                    (header_fields(form, stored.and_then(|tool| tool.headers.as_ref())))
                }
                div.mono-fields { (form.field("parameters", "Parameters").lines(8).optional().placeholder(SCHEMA).help("A JSON Schema.")) }
                (form.field("bind", "Bound arguments").lines(2).optional().help(BIND_HELP))
                (form.field("public", "Public").switch().help("Any customer may use it with any arguments, as for stock levels or branches."))
                (form.field("sign_off", "What it does").choices(EFFECTS.into_iter().skip(is_remote.into())).help("Only an owner can let anything but a GET run without sign-off."))
                (form.field("examples", "Example messages").lines(2).optional().help(EXAMPLES_HELP))
                (form.submit("Save"))
            }
            @match stored {
                Some(tool) => (trial_card(&own, tool, trial, tried)),
                None => aside.help {
                    h2 { "Keep customers apart" } p { "A customer can talk a model into any argument. Bind one to their identity, and have your system check it." }
                    h2 { "Sign-off" } p { "A call that changes something waits in the review queue until a person says yes." }
                },
            }
        }
    };
    desk.page(title, content)
}

fn trial_card(own: &str, tool: &Tool, trial: &Form, tried: Option<Tried>) -> Html {
    let names = tool.required().into_iter().chain(tool.bind.keys().cloned());
    let blank =
        Form::of([("arguments", format!("{:#}", Value::from(names.map(|name| (name, "".into())).collect::<Map<_, _>>())))]);
    let trial = if trial.has("arguments") { trial } else { &blank };
    html! {
        form.card.stack.mono-fields method="post" action={ (own) "/try" } {
            h2 { "Try it" }
            @if tool.changes() { (alert("waiting", "This really makes the change.")) }
            (trial.field("arguments", "Arguments").lines(5))
            (trial.alert()) div { button { "Try it" } }
            @if let Some(Tried { worked, result, duration_ms }) = tried {
                (alert(if worked { "good" } else { "failed" }, html! { @if worked { "It worked" } @else { "It failed" } " · " (duration(duration_ms.try_into().unwrap_or_default())) }))
                p.words.mono { (result) }
            }
        }
    }
}
