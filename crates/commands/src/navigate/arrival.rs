//! What the config gives a driven page before it goes somewhere: its base, its locale and its login.

use pageglass_model::Failure;
use pageglass_model::route::below;
use pageglass_project::target::Target;
use pageglass_session::command::{Context, Isolation};
use pageglass_session::login::Login;
use pageglass_session::tabs::Session;
use pageglass_session::tabs::landing::names_sign_in;
use pageglass_session::vars::Vars;
use url::Url;

/// A file or folder is served for as long as the session lasts.
pub async fn serve(requested: &str, session: &mut Session, context: &Context) -> Result<Url, Failure> {
    let is_same =
        |target: &&Target| target.requested == requested && target.workspace == context.workspace().root;
    if let Some(known) = session.served.iter().find(is_same) {
        return Ok(known.url.clone());
    }
    let target = Target::resolve(requested, context.workspace()).await?;
    let url = target.url.clone();
    session.served.extend(target.is_served().then_some(target));
    Ok(url)
}

pub async fn base(session: &mut Session, context: &Context) -> Result<Option<Url>, Failure> {
    let Some(base) = context.project.config.base() else { return Ok(None) };
    let folder = context.project.path(base);
    let named = if folder.exists() { folder.display().to_string() } else { base.to_owned() };
    serve(&named, session, context).await.map(Some)
}

/// The base, if the config's login should be taken before this address. It is never offered to another site, nor to
/// someone who has a login or is making one.
pub async fn wanting_login(
    url: &str,
    session: &mut Session,
    context: &Context,
) -> Result<Option<Url>, Failure> {
    let (config, launch) = (&context.project.config, &context.browser.launch);
    let has_own =
        launch.storage_state.is_some() || launch.reuse_session || !session.history.secrets().is_empty();
    if config.login.is_none() || session.is_login_settled || has_own {
        return Ok(None);
    }
    let (Ok(url), Some(base)) = (Url::parse(url), base(session, context).await?) else { return Ok(None) };
    let is_here = |path: &str| below(&base, path).is_ok_and(|own| own == url);
    let chosen = config.routes.iter().find(|route| is_here(&route.path)).and_then(|route| route.login);
    let page = session.page()?;
    let was_given_one = !page.url().starts_with("http") && !page.storage().state().await?.cookies.is_empty();
    session.is_login_settled = was_given_one;
    let is_wanted = url.origin() == base.origin() && chosen.unwrap_or(!names_sign_in(url.as_str()));
    Ok((is_wanted && !was_given_one).then_some(base))
}

/// Takes the login in tabs of its own, and gives what it left to the session's page.
pub async fn sign_in(base: &Url, session: &mut Session, context: &Context) -> Result<(), Failure> {
    let none = || Failure::new("the config has no login", "Add one, or leave `login` out of this step.");
    let login = context.project.config.login.as_ref().ok_or_else(none)?;
    let (given, isolation) =
        (Vars::new(), Isolation { limits: session.limits.clone(), ..Isolation::default() });
    let login = Box::pin(Login::obtain(login, base, &given, context, async { Ok(isolation) })).await?;
    login.give_to(&*session.page()?).await?;
    session.is_login_settled = true;
    // So that a replay or a macro takes it too.
    session.history.line.insert("login".into(), true.into());
    Ok(())
}
