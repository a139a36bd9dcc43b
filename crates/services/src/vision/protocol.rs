//! OpenAI's Chat Completions, which local servers speak too, and Anthropic's Messages.

use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use pageglass_model::Failure;
use pageglass_model::config::Provider;
use pageglass_project::environment::setting;
use pageglass_project::fetch::Network;
use serde_json::{Value, json};

use crate::client::Service;

/// A model's thinking counts too.
const MAX_ANSWER_TOKENS: u32 = 16_000;

pub enum Part<'a> {
    Text(String),
    Picture { media_type: &'static str, bytes: &'a [u8] },
}

#[derive(Clone)]
pub struct Model {
    provider: Provider,
    url: String,
    key: Option<String>,
    name: String,
    timeout: Duration,
}

impl Model {
    /// A provider's own key goes only to that provider.
    pub fn new(
        provider: Provider,
        url: Option<String>,
        name: String,
        timeout: Duration,
    ) -> Result<Self, Failure> {
        let (home, variable) = match provider {
            Provider::OpenAi => ("https://api.openai.com", "OPENAI_API_KEY"),
            Provider::Anthropic => ("https://api.anthropic.com", "ANTHROPIC_API_KEY"),
        };
        let url = url.unwrap_or(home.into());
        let parsed = url::Url::parse(&url).ok().filter(|parsed| parsed.scheme().starts_with("http"));
        let parsed = parsed.ok_or_else(|| {
            Failure::new(
                format!("{url:?} is no address for a model"),
                "Give one such as http://localhost:11434/v1.",
            )
        })?;
        let is_home = parsed.origin().ascii_serialization() == home;
        let key = setting(&["PAGEGLASS_VISION_KEY"]).or_else(|| setting(&[variable]).filter(|_| is_home));
        if is_home && key.is_none() {
            return Err(Failure::new(
                format!("{variable} is not set"),
                "Set it, or name a local server with --vision-url.",
            ));
        }
        let base =
            url.trim_end_matches('/').trim_end_matches("/chat/completions").trim_end_matches("/messages");
        let needs_version =
            parsed.path() == "/" || (provider == Provider::Anthropic && !base.ends_with("/v1"));
        Ok(Self {
            provider,
            url: format!("{base}{}", if needs_version { "/v1" } else { "" }),
            key,
            name,
            timeout,
        })
    }

    /// Its answer's text, or why there is none.
    pub async fn ask(&self, task: &str, parts: &[Part<'_>], network: &Network) -> Result<String, String> {
        let content: Vec<Value> = parts.iter().map(|part| self.block(part)).collect();
        let exchange = async {
            let service = Service::at("the model", &self.url, self.timeout, network).await?;
            let (service, path, body) = match self.provider {
                Provider::OpenAi => (
                    service.with_key("authorization", "Bearer ", self.key.clone())?,
                    "chat/completions",
                    json!({ "model": self.name, "messages": [{ "role": "system", "content": task }, { "role": "user", "content": content }] }),
                ),
                Provider::Anthropic => (
                    service.with_header("anthropic-version", "2023-06-01").with_key(
                        "x-api-key",
                        "",
                        self.key.clone(),
                    )?,
                    "messages",
                    json!({ "model": self.name, "max_tokens": MAX_ANSWER_TOKENS, "system": task, "messages": [{ "role": "user", "content": content }] }),
                ),
            };
            Ok((service.post_repeatable(path, &body).await?, service))
        };
        let (reply, service) = exchange.await.map_err(|failure: Failure| failure.error)?;
        let choice = &reply.json["choices"][0];
        let (answer, ending) = match self.provider {
            _ if !reply.is_success() => return Err(service.complaint(&reply)),
            Provider::OpenAi => (&choice["message"]["content"], &choice["finish_reason"]),
            Provider::Anthropic => (&reply.json["content"], &reply.json["stop_reason"]),
        };
        let has_refused = choice["message"]["refusal"].as_str().is_some_and(|words| !words.is_empty());
        match if has_refused { "refusal" } else { ending.as_str().unwrap_or_default() } {
            ending @ ("length" | "max_tokens" | "model_context_window_exceeded") => {
                return Err(format!("the model's reply was cut off at its limit of tokens ({ending})"));
            }
            "refusal" | "content_filter" => return Err("the model declined to review the page".into()),
            _ => {}
        }
        let blocks = answer
            .as_array()
            .map(|blocks| blocks.iter().filter_map(|block| block["text"].as_str()).collect());
        answer
            .as_str()
            .map(str::to_owned)
            .or(blocks)
            .ok_or(format!("the model's reply is not one of the {} API", self.provider))
    }

    fn block(&self, part: &Part) -> Value {
        match (part, self.provider) {
            (Part::Text(text), _) => json!({ "type": "text", "text": text }),
            (Part::Picture { media_type, bytes }, Provider::OpenAi) => {
                let url = format!("data:{media_type};base64,{}", BASE64_STANDARD.encode(bytes));
                json!({ "type": "image_url", "image_url": { "url": url } })
            }
            (Part::Picture { media_type, bytes }, Provider::Anthropic) => {
                json!({ "type": "image", "source": { "type": "base64", "media_type": media_type, "data": BASE64_STANDARD.encode(bytes) } })
            }
        }
    }
}
