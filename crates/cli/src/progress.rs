//! The progress bar of a fit. It is drawn on standard error, and only if that is a terminal.

use std::sync::Arc;

use indicatif::{ProgressBar, ProgressStyle};
use skyshoe::inference::{Progress, Stage};

/// A bar that erases itself when dropped.
pub struct Bar(ProgressBar);

impl Bar {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template(
            "{msg:10} [{bar:30}] {human_pos}/{human_len} in {elapsed}",
        );
        let style = style.expect("the template is valid").progress_chars("=> ");
        Self(ProgressBar::no_length().with_style(style))
    }

    /// The function that a model calls to move the bar.
    pub fn observer(&self) -> Arc<dyn Fn(Progress) + Send + Sync> {
        let bar = self.0.clone();
        Arc::new(move |Progress { stage, done, total }| {
            if bar.is_hidden() {
                return;
            }
            bar.set_message(match stage {
                Stage::Warmup => "warming up",
                Stage::Sampling => "sampling",
            });
            bar.update(|state| {
                state.set_len(total as u64);
                state.set_pos(done as u64);
            });
        })
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}
