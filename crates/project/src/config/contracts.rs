//! The config's JSON Schemas, and the responses that break them.

use jsonschema::Validator;
use pageglass_engine::Result;
use pageglass_model::artifact::{Breach, Outcome, ResourceKind};
use pageglass_model::config::Contract;
use pageglass_model::text::{decode, shorten};
use pageglass_model::{Artifact, Failure};
use pageglass_page::Page;
use pageglass_store::json_file::JsonFile;
use serde_json::Value;
use url::Url;

use crate::Project;

const MAX_ERRORS: usize = 5;

pub fn compile(contract: &Contract, project: &Project) -> Result<Validator, Failure> {
    let schema = match &contract.schema {
        Value::String(file) => JsonFile::read(&project.workspace.readable(&project.path(file))?, file)?.value,
        inline => inline.clone(),
    };
    jsonschema::validator_for(&schema).map_err(|error| {
        Failure::new(
            format!("the schema for {} cannot be used: {}", contract.url, shorten(&error.to_string(), 200)),
            "Correct it. A $ref can only lead to a place in the same schema.",
        )
    })
}

/// A body that the browser no longer has is no all-clear.
pub async fn breaches(page: &Page, project: &Project) -> Result<Artifact<Vec<Breach>>> {
    let exchanges: Vec<_> =
        page.journal().read(|state| state.traffic.exchanges(state.documents).cloned().collect());
    let (mut found, mut missing) = (Vec::new(), None);
    for exchange in exchanges {
        let request = &exchange.request;
        let has_body = matches!(request.status, Some(200..=203))
            && request.outcome != Outcome::Cancelled
            && request.method != "HEAD";
        let Some(url) =
            Url::parse(&request.url).ok().filter(|_| has_body && request.kind == ResourceKind::Fetch)
        else {
            continue;
        };
        let contracts = project.config.contracts.iter().zip(&project.validators);
        for (contract, validator) in contracts.filter(|(contract, _)| contract.covers(&request.method, &url))
        {
            match page.tab().response_body(&exchange).await?.map(|body| errors_in(&body, validator)) {
                None => missing = Some(format!("the browser did not keep the body of {}", url.path())),
                Some(errors) if errors.is_empty() => {}
                Some(errors) => {
                    found.push(Breach { request: request.clone(), contract: contract.url.clone(), errors })
                }
            }
        }
    }
    Ok(Artifact::partial(found, missing))
}

fn errors_in(body: &[u8], validator: &Validator) -> Vec<String> {
    let Ok(value) = serde_json::from_str::<Value>(&decode(body)) else {
        return vec!["the body is not JSON".into()];
    };
    let told = |error: jsonschema::ValidationError| {
        let place = Some(error.instance_path().to_string()).filter(|place| !place.is_empty());
        shorten(&format!("{}: {}", place.unwrap_or("the body".into()), error.masked()), 200)
    };
    validator.iter_errors(&value).take(MAX_ERRORS).map(told).collect()
}
