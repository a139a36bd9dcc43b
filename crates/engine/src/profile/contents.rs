//! What pageglass and Chromium keep at the top of a profile. Anything else there is the user's.

use std::path::Path;
use std::{fs, io};

use super::{BROWSER_LOCKS, LOCK, MARK, SESSION_COOKIES};

const OF_THE_BROWSER: &str = "ActorSafetyLists,AmountExtractionHeuristicRegexes,AutofillStates,BrowserMetrics,\
    BrowserMetrics-spare.pma,CaptchaProviders,CertificateRevocation,ChromeFeatureState,ClientSidePhishing,\
    CommerceHeuristics,Consent To Send Stats,CookieReadinessList,Crash Reports,Crashpad,CrashpadMetrics-active.pma,\
    CrashpadMetrics.pma,Crowd Deny,Default,DeferredBrowserMetrics,DevToolsActivePort,Dictionaries,FileTypePolicies,\
    First Run,FirstPartySetsPreloaded,GPUPersistentCache,GrShaderCache,GraphiteDawnCache,Guest Profile,Last Browser,\
    Last Version,Local State,Local Traces,MEIPreload,NativeMessagingHosts,OnDeviceHeadSuggestModel,\
    OpenCookieDatabase,OptimizationGuideModelsManifest,OptimizationHints,OriginTrials,PKIMetadata,\
    PrivacySandboxAttestationsPreloaded,\
    ProbabilisticRevealTokenRegistry,RunningChromeVersion,SSLErrorAssistant,Safe Browsing,SafetyTips,ShaderCache,\
    Subresource Filter,System Profile,TpcdMetadata,TrustTokenKeyCommitments,Variations,VariationsSafeSeedV2,\
    VariationsSeedV2,WasmTtsEngine,Webstore Downloads,WidevineCdm,ZxcvbnData,chrome_debug.log,\
    component_crx_cache,extensions_crx_cache,first_party_sets.db,first_party_sets.db-journal,hyphen-data,lockfile,\
    optimization_guide_model_store,segmentation_platform";
/// How the files start that it writes in order to rename them.
const UNFINISHED: [&str; 2] = [".org.chromium.", ".com.google.Chrome."];

fn is_ours(name: &str, path: &Path) -> bool {
    OF_THE_BROWSER.split(',').chain(BROWSER_LOCKS).chain([LOCK, SESSION_COOKIES]).any(|own| own == name)
        || UNFINISHED.iter().any(|start| name.starts_with(start))
        || (name == ".gitignore" && fs::read(path).is_ok_and(|text| text == b"*\n"))
}

/// Returns the names that are left. With none, the folder is gone too.
pub fn remove(folder: &Path) -> io::Result<Vec<String>> {
    let mut kept = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let (name, path) = (entry.file_name().to_string_lossy().into_owned(), entry.path());
        match is_ours(&name, &path) {
            true if entry.file_type()?.is_dir() => fs::remove_dir_all(path)?,
            true => fs::remove_file(path)?,
            false if name == MARK => {}
            false => kept.push(name),
        }
    }
    // Last, so that a purge that failed can be tried again.
    fs::remove_file(folder.join(MARK))?;
    if kept.is_empty() {
        fs::remove_dir(folder)?;
    }
    kept.sort();
    Ok(kept)
}
