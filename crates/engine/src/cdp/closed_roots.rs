//! Hands our scripts the closed shadow roots that only the browser can see.

use serde_json::{Value, json};

use super::tab::CdpTab;
use crate::Result;
use crate::engine::FrameId;

const MAX_CLOSED_ROOTS: usize = 2000;

pub async fn enter(tab: &CdpTab, frame: &FrameId) -> Result<()> {
    let session = tab.sessions.session_of(frame);
    let (document, context) =
        (tab.remote_value(frame, "document").await?, tab.context_of(&session, frame).await?);
    let whole = json!({ "objectId": document["objectId"], "depth": -1, "pierce": true });
    let described = tab.call(&session, "DOM.describeNode", whole).await?;
    let (mut pending, mut closed) = (vec![&described["node"]], Vec::<&Value>::new());
    while let Some(node) = pending.pop() {
        closed.extend((node["shadowRootType"] == "closed").then(|| &node["backendNodeId"]));
        pending.extend(["children", "shadowRoots"].iter().filter_map(|key| node[key].as_array()).flatten());
    }
    for node in closed.into_iter().take(MAX_CLOSED_ROOTS) {
        let named = json!({ "backendNodeId": node, "executionContextId": context });
        let root = tab.call(&session, "DOM.resolveNode", named).await?;
        let function = "function () { pageglassApi.enterClosedRoot(this) }";
        let call = json!({ "objectId": root["object"]["objectId"], "functionDeclaration": function });
        tab.call(&session, "Runtime.callFunctionOn", call).await?;
    }
    Ok(())
}
