//! A page's own content, without the site around it.

use channels::RichText;
use htmd::HtmlToMarkdown;
use htmd::element_handler::{Element, Handlers};
use scraper::{ElementRef, Html, Selector};
use url::Url;

use super::{Document, damaged, markdown};

const NOT_CONTENT: [&str; 13] =
    ["head", "script", "style", "template", "noscript", "svg", "img", "iframe", "nav", "footer", "select", "textarea", "dialog"];
const HIDDEN: &str = "[role=navigation], [role=search], [role=banner], [role=contentinfo], body > header, body > aside, [hidden]:not(main *, article *)";

pub(super) fn read(file_title: &str, text: &str, address: Option<&Url>) -> Result<Document, String> {
    let mut page = Html::parse_document(text);
    let attributes =
        |page: &Html, css, name| Vec::from_iter(select(page, css).iter().filter_map(|it| it.attr(name).map(str::to_owned)));
    let robots = attributes(&page, "meta[name=robots i]", "content").join(",").to_lowercase();
    let forbids = |what| address.is_some() && (robots.contains(what) || robots.split(',').any(|word| word.trim() == "none"));
    let base =
        address.map(|own| attributes(&page, "base", "href").first().and_then(|it| own.join(it).ok()).unwrap_or(own.clone()));
    let links =
        attributes(&page, "a:not([rel~=nofollow])", "href").into_iter().filter_map(|link| base.as_ref()?.join(&link).ok());
    let links = if forbids("nofollow") { Vec::new() } else { links.collect() };
    let title =
        select(&page, "title").first().map(|it| it.text().collect::<String>().trim().to_owned()).filter(|it| !it.is_empty());

    for id in Vec::from_iter(select(&page, HIDDEN).iter().map(|it| it.id())) {
        page.tree.get_mut(id).iter_mut().for_each(|node| node.detach());
    }
    let only = |css| Some(select(&page, css)).filter(|all| all.len() == 1).and_then(|mut all| all.pop());
    let content = only("main, [role=main]").or_else(|| only("article")).unwrap_or(page.root_element());
    // Many pages fold their answers under such questions.
    let as_heading = |handlers: &dyn Handlers, element: &Element| {
        let words = handlers.walk_children_content(element.node, element.context);
        Some(
            format!("\n\n###### {}\n\n", words.trim().trim_start_matches('#').split_whitespace().collect::<Vec<_>>().join(" "))
                .into(),
        )
    };
    let converter =
        HtmlToMarkdown::builder().skip_tags(NOT_CONTENT.to_vec()).add_handler(vec!["summary", "dt"], as_heading).build();
    let written = converter.convert(content.html().as_str()).map_err(damaged)?;
    let written = base.map(|base| with_whole_links(&written, &base)).unwrap_or(written);
    let mut passages = markdown::passages(title.as_deref().unwrap_or(file_title), &written);
    passages.retain(|passage| !forbids("noindex") && has_own_words(&passage.text));
    Ok(Document { passages, links, ..Document::default() })
}

/// A list of links answers nothing.
fn has_own_words(markdown: &str) -> bool {
    RichText::from_markdown(markdown).runs().iter().any(|run| run.style.link.is_none() && run.text.contains(char::is_alphabetic))
        || markdown.matches("](").count() < 2
}

fn select<'a>(page: &'a Html, css: &str) -> Vec<ElementRef<'a>> {
    Selector::parse(css).map(|selector| page.root_element().select(&selector).collect()).unwrap_or_default()
}

/// A link that starts at its page leads nowhere from a chat.
fn with_whole_links(markdown: &str, base: &Url) -> String {
    let mut stretches = markdown.split("](");
    let start = stretches.next().unwrap_or_default().to_owned();
    stretches.fold(start, |written, stretch| {
        let (link, rest) = stretch.split_at(stretch.find([')', ' ', '\\', '<']).unwrap_or(0));
        let whole = base.join(link).ok().filter(|_| !link.is_empty());
        written + "](" + whole.as_ref().map_or(link, Url::as_str) + rest
    })
}
