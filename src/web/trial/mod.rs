//! The page where an operator chats with a team, and sees beside the chat who was consulted. It shows
//! specialists' notes, so it needs a key.

mod page;

use std::sync::Arc;

use actix_web::http::{Method, StatusCode};
use actix_web::web::{Data, Html, Query};
use actix_web::{HttpRequest, HttpResponse};
use serde::Deserialize;

use super::chat::Visitor;
use super::error::{HttpError, HttpResult};
use super::route::{Access, Reader};
use super::{Route, Site, request};
use crate::gateway::Gateway;
use crate::gateway::catalog::Workspace;
use crate::store::{self, Conn};

const RECEIPTS: usize = 20;

#[derive(Deserialize)]
struct Key {
    key: Option<String>,
}

/// The path and key of the page for a workspace's first web chat.
pub fn address(gateway: &Gateway, workspace: &Workspace) -> Option<String> {
    let channel = workspace.channels.values().find(|channel| channel.adapter.is_none())?;
    Some(format!("try/{}/{}?key={}", workspace.slug, channel.key, gateway.signer.sign(&statement(workspace))))
}

pub(super) fn routes() -> Vec<Route> {
    let (path, open) = ("/try/{workspace}/{channel}", Access::Page(Reader::Anyone));
    let file = |kind: &'static str, text: &'static str| move || async move { HttpResponse::Ok().content_type(kind).body(text) };
    vec![
        Route::get("/try/page.css", file("text/css", include_str!("page.css"))),
        Route::get("/try/page.js", file("text/javascript", include_str!("page.js"))),
        Route::new(Method::GET, path, open, show),
        Route::new(Method::GET, &format!("{path}/receipts"), open, receipts),
    ]
}

fn statement(workspace: &Workspace) -> String {
    format!("try {}", workspace.id)
}

fn unlock(request: &HttpRequest, key: &Key) -> HttpResult<Arc<Workspace>> {
    let workspace = request::workspace(request)?;
    let fits = request::site(request)?.gateway.signer.signed(&statement(&workspace), key.key.as_deref().unwrap_or_default());
    fits.then_some(workspace)
        .ok_or_else(|| HttpError::new(StatusCode::FORBIDDEN, "open the whole address that Sotto printed, with its key"))
}

async fn show(request: HttpRequest, key: Query<Key>) -> HttpResult<Html> {
    let (workspace, channel) = (unlock(&request, &key)?, request::channel(&request)?);
    let (_, plan) = workspace.plans.get(&channel.setup.responder).ok_or_else(HttpError::not_found)?;
    Ok(Html::new(page::whole(&workspace, &channel.key, plan)))
}

/// Those of the visitor's own conversation.
async fn receipts(request: HttpRequest, key: Query<Key>, visitor: Visitor, site: Data<Site>) -> HttpResult<Html> {
    let (workspace, Visitor { channel, address, .. }) = (unlock(&request, &key)?, visitor);
    let (_, plan) = workspace.plans.get(&channel.setup.responder).ok_or_else(HttpError::not_found)?;
    let load = move |c: &mut Conn| {
        let Some(identity) = store::contact::find(c, channel.workspace, channel.id, &address)? else { return Ok(None) };
        let latest = store::conversation::of_identity(c, channel.workspace, identity, (1, i64::MAX), 1)?.pop();
        latest.map(|latest| Ok((store::turn::receipts(c, &latest, None, RECEIPTS)?, latest))).transpose()
    };
    let found = site.gateway.store.read(load).await?;
    Ok(Html::new(page::activity(
        &workspace,
        plan,
        found.as_ref().map(|(receipts, conversation)| (conversation, receipts.as_slice())),
    )))
}
