//! An agent's documents: read into passages, and searched.

mod classifier;
pub mod crawl;
mod examples;
mod gist;
mod index;
pub mod manual;
mod parts;
pub mod read;
mod router;
mod vectors;
mod words;

pub use self::examples::Examples;
pub use self::gist::is_greeting;
pub use self::index::{Hit, Index, Stock};
pub use self::parts::parts;
pub use self::router::{Lessons, Router};
pub use self::vectors::{Vector, Vectors};
pub use self::words::{terms, terms_in_own_language};
