//! A report as one HTML file.

use askama::Template;

use crate::{Figure, Table};

/// An HTML page with no scripts and no outside resources. All text given to it stays text.
#[derive(Clone, Debug)]
pub struct Page(Document);

#[derive(Clone, Debug, Template)]
#[template(path = "page.html")]
struct Document {
    title: String,
    blocks: Vec<Block>,
}

#[derive(Clone, Debug)]
enum Block {
    Heading(String),
    Paragraph(String),
    Warning(String),
    List(Vec<String>),
    /// The same figure laid out twice; the style sheet shows the one that suits the screen.
    Figure {
        wide: String,
        narrow: String,
        caption: String,
    },
    Table {
        table: Table,
        folded_under: Option<String>,
    },
}

impl Page {
    /// An empty page.
    pub fn new(title: impl Into<String>) -> Self {
        Self(Document {
            title: title.into(),
            blocks: Vec::new(),
        })
    }

    /// Starts a section.
    #[must_use]
    pub fn heading(self, text: impl Into<String>) -> Self {
        self.with(Block::Heading(text.into()))
    }

    /// Adds a paragraph.
    #[must_use]
    pub fn paragraph(self, text: impl Into<String>) -> Self {
        self.with(Block::Paragraph(text.into()))
    }

    /// Adds a paragraph that the reader must not miss.
    #[must_use]
    pub fn warning(self, text: impl Into<String>) -> Self {
        self.with(Block::Warning(text.into()))
    }

    /// Adds a bulleted list.
    #[must_use]
    pub fn list(self, items: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.with(Block::List(items.into_iter().map(Into::into).collect()))
    }

    /// Adds a figure. On a phone its panels stand in one column.
    #[must_use]
    pub fn figure(self, figure: &Figure, caption: impl Into<String>) -> Self {
        self.with(Block::Figure {
            wide: figure.to_svg(),
            narrow: figure.to_narrow_svg(),
            caption: caption.into(),
        })
    }

    /// Adds a table.
    #[must_use]
    pub fn table(self, table: Table) -> Self {
        self.with(Block::Table {
            table,
            folded_under: None,
        })
    }

    /// Adds a long table, hidden until the reader clicks on `summary`.
    #[must_use]
    pub fn folded_table(self, summary: impl Into<String>, table: Table) -> Self {
        self.with(Block::Table {
            table,
            folded_under: Some(summary.into()),
        })
    }

    /// The page as an HTML document.
    pub fn to_html(&self) -> String {
        self.0.to_string()
    }

    fn with(mut self, block: Block) -> Self {
        self.0.blocks.push(block);
        self
    }
}
