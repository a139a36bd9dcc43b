//! Turns events and spans into lines, for whoever listens to their topic.

use std::fmt::Debug;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use pageglass_model::text::inert;
use tracing::callsite::rebuild_interest_cache;
use tracing::field::Field;
use tracing::span::{Attributes, Id};
use tracing::subscriber::Interest;
use tracing::{Event, Metadata, Subscriber};
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};
use tracing_subscriber::registry::{LookupSpan, SpanRef};

use crate::phase::PHASE;

struct Listener {
    topics: Vec<String>,
    write: Box<dyn Fn(&str) + Send + Sync>,
}

impl Listener {
    fn wants(&self, topic: &str) -> bool {
        self.topics.iter().any(|own| own == topic)
    }
}

/// The process's log. What other libraries trace is of no topic of ours, and never shows.
#[derive(Clone, Default)]
pub struct Log(Arc<Mutex<Vec<Arc<Listener>>>>);

/// Dropping it ends the listening.
pub struct Listening(Log, Arc<Listener>);

impl Log {
    /// Only the first of a process hears anything.
    pub fn install() -> Self {
        let log = Self::default();
        let _ = tracing::subscriber::set_global_default(tracing_subscriber::registry().with(log.clone()));
        log
    }

    pub fn listen(&self, topics: Vec<String>, write: impl Fn(&str) + Send + Sync + 'static) -> Listening {
        let listener = Arc::new(Listener { topics, write: Box::new(write) });
        self.listeners().push(listener.clone());
        rebuild_interest_cache();
        Listening(self.clone(), listener)
    }

    fn listeners(&self) -> MutexGuard<'_, Vec<Arc<Listener>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn is_heard(&self, topic: &str) -> bool {
        self.listeners().iter().any(|listener| listener.wants(topic))
    }

    fn write(&self, topic: &str, text: &str) {
        let line = format!("{} {topic} {}", jiff::Timestamp::now().strftime("%T%.3f"), inert(text));
        let listeners = self.listeners().clone();
        listeners
            .iter()
            .filter(|listener| listener.wants(topic))
            .for_each(|listener| (listener.write)(&line));
    }
}

impl Drop for Listening {
    fn drop(&mut self) {
        self.0.listeners().retain(|listener| !Arc::ptr_eq(listener, &self.1));
        rebuild_interest_cache();
    }
}

struct Phase {
    /// With those that it is a part of, as in `audit > page /cart > load`.
    name: String,
    begun: Instant,
}

fn prefix_of<'a>(outer: Option<SpanRef<'a, impl LookupSpan<'a>>>) -> String {
    outer
        .and_then(|outer| Some(format!("{} > ", outer.extensions().get::<Phase>()?.name)))
        .unwrap_or_default()
}

impl<Spans: Subscriber + for<'a> LookupSpan<'a>> Layer<Spans> for Log {
    /// The answer is kept at the place that logs, which then costs one comparison.
    fn register_callsite(&self, about: &'static Metadata<'static>) -> Interest {
        if self.is_heard(about.target()) { Interest::always() } else { Interest::never() }
    }

    fn enabled(&self, about: &Metadata<'_>, _: Context<'_, Spans>) -> bool {
        self.is_heard(about.target())
    }

    fn on_event(&self, event: &Event<'_>, spans: Context<'_, Spans>) {
        let topic = event.metadata().target();
        let within = prefix_of(spans.event_span(event).filter(|_| topic == PHASE));
        event.record(&mut |_: &Field, text: &dyn Debug| self.write(topic, &format!("{within}{text:?}")));
    }

    fn on_new_span(&self, fields: &Attributes<'_>, id: &Id, spans: Context<'_, Spans>) {
        let Some(span) = spans.span(id) else { return };
        let mut name = prefix_of(span.parent());
        fields.record(&mut |_: &Field, own: &dyn Debug| name += &format!("{own:?}"));
        self.write(PHASE, &format!("{name}: begins"));
        span.extensions_mut().insert(Phase { name, begun: Instant::now() });
    }

    fn on_close(&self, id: Id, spans: Context<'_, Spans>) {
        if let Some(Phase { name, begun }) = spans.span(&id).and_then(|span| span.extensions_mut().remove()) {
            self.write(PHASE, &format!("{name}: took {} ms", begun.elapsed().as_millis()));
        }
    }
}
