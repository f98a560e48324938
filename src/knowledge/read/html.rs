//! A page's own content, without the site around it.

use channels::RichText;
use htmd::HtmlToMarkdown;
use htmd::element_handler::{Element, Handlers};
use scraper::node::Text;
use scraper::{ElementRef, Html, Node, Selector};
use url::Url;

use super::{Document, damaged, markdown};
use crate::domain::text::one_line;

const NOT_CONTENT: &str = "head script style template noscript svg img iframe nav footer select textarea dialog del s strike";
/// What is hidden inside the main content stays, since it is most often an answer that a click unfolds.
const HIDDEN: &str = "[role=navigation], [role=search], [role=banner], [role=contentinfo], body > header, body > aside,
    :is([hidden], [style*='display:none'], [style*='display: none']):not(main *, article *)";
/// What visitors wrote under an article is not the company's word.
const COMMENTS: &str =
    "#comments, #article-comments, .article-comments, .comments, .comment-list, .comments-area, [itemprop=comment]";
const MOST_SPAN: usize = 100;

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

    for id in Vec::from_iter([HIDDEN, COMMENTS].into_iter().flat_map(|css| select(&page, css)).map(|it| it.id())) {
        page.tree.get_mut(id).iter_mut().for_each(|node| node.detach());
    }
    repeat_spanning_cells(&mut page);
    let only = |css| Some(select(&page, css)).filter(|all| all.len() == 1).and_then(|mut all| all.pop());
    let content = only("main, [role=main]")
        .or_else(|| only("article").filter(|_| only("article h1").is_some() || select(&page, "h1").is_empty()))
        .unwrap_or(page.root_element());
    // Many pages fold their answers under such questions.
    let as_heading = |handlers: &dyn Handlers, element: &Element| {
        let words = handlers.walk_children_content(element.node, element.context);
        Some(format!("\n\n###### {}\n\n", one_line(words.trim().trim_start_matches('#'))).into())
    };
    let converter = HtmlToMarkdown::builder()
        .skip_tags(NOT_CONTENT.split(' ').collect())
        .add_handler(vec!["summary", "dt"], as_heading)
        .build();
    let written = converter.convert(content.html().as_str()).map_err(damaged)?;
    let written = base.map(|base| with_whole_links(&written, &base)).unwrap_or(written);
    let mut passages = markdown::passages(title.as_deref().unwrap_or(file_title), &written);
    passages.retain(|passage| !forbids("noindex") && has_own_words(&passage.text));
    Ok(Document { passages, links, ..Document::default() })
}

/// Markdown has no spans, so the cells after one would stand under the wrong header.
fn repeat_spanning_cells(page: &mut Html) {
    let mut rewritten = Vec::new();
    for table in select(page, "table:has([rowspan], [colspan]):not(:has(table))") {
        // For each column, the cell that last stood in it and the rows that it still covers.
        let mut columns = Vec::<(ElementRef<'_>, usize)>::new();
        for row in table.descendent_elements().filter(|it| it.value().name() == "tr") {
            let span =
                |cell: ElementRef<'_>, name| cell.attr(name).and_then(|it| it.parse().ok()).unwrap_or(1).clamp(1, MOST_SPAN);
            let mut own =
                row.child_elements().flat_map(|cell| std::iter::repeat_n((cell, span(cell, "rowspan")), span(cell, "colspan")));
            let mut above = std::mem::take(&mut columns).into_iter().map(|(cell, left)| (cell, left - 1));
            columns.extend(std::iter::from_fn(|| above.next().filter(|(_, left)| *left > 0).or_else(|| own.next())));
            let copy = |(cell, _): &(ElementRef<'_>, _)| (cell.id(), cell.value().clone(), cell.text().collect::<String>());
            rewritten.push((row.id(), Vec::from_iter(columns.iter().map(copy))));
        }
    }
    let mut placed = std::collections::HashSet::new();
    for (row, cells) in rewritten {
        let Some(mut row) = page.tree.get_mut(row) else { continue };
        for (id, element, text) in cells {
            if placed.insert(id) {
                row.append_id(id);
            } else {
                row.append(Node::Element(element)).append(Node::Text(Text { text: text.into() }));
            }
        }
    }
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
