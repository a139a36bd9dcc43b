use super::*;
use crate::tree::tests::project;

/// Each file starts at a line `== path`.
struct Repository(#[expect(dead_code, reason = "it holds the files")] tempfile::TempDir, App, Vec<View>);

impl Repository {
    fn new(folder: &str, routes: &str, listing: &str) -> Self {
        let files: Vec<(&str, &str)> =
            listing.split("== ").skip(1).map(|file| file.split_once(char::is_whitespace).unwrap()).collect();
        let placed: Vec<(String, &str)> =
            files.iter().map(|(path, text)| (format!("app/{path}"), *text)).collect();
        let (home, tree) =
            project(&placed.iter().map(|(path, text)| (path.as_str(), *text)).collect::<Vec<_>>());
        let app = App::read(tree.root, files.iter().map(|(path, _)| (*path).into()).collect(), folder, false);
        Self(home, app, routes.split(' ').map(|route| View::Route(route.into())).collect())
    }

    #[track_caller]
    fn chooses(&mut self, cases: &[(&str, &str)]) {
        for (file, expected) in cases {
            let chosen = match self.1.reaches(&[&file.to_string()], &self.2).remove(0) {
                Reach::Everywhere(_) => "all".into(),
                Reach::Unknown => "unknown".into(),
                Reach::Included(by) => Vec::from_iter(by.into_keys()).join(" "),
                Reach::Routes { why, elsewhere, .. } => {
                    let routes = self.2.iter().zip(why).filter_map(|(view, why)| match view {
                        View::Route(route) => why.map(|_| route.clone()),
                        View::Story(_) => None,
                    });
                    routes
                        .chain(elsewhere.iter().map(|page| format!("({})", page.route)))
                        .collect::<Vec<_>>()
                        .join(" ")
                }
            };
            assert_eq!(chosen, *expected, "{file}");
        }
    }

    fn addresses(&self) -> String {
        Vec::from_iter(self.1.pages().into_iter().filter(|page| page.is_address).map(|page| page.route))
            .join(" ")
    }
}

#[test]
fn next_has_layouts_groups_parameters_and_barrels() {
    let mut next = Repository::new(
        "",
        "/ /cart /blog/first /blog/new /old",
        r#"
== package.json {"dependencies": {"next": "16"}}
== tsconfig.json {"extends": "./base", /* as people write it */ "include": ["**/*.ts",],}
== base.json {"compilerOptions": {"baseUrl": "src", "paths": {"@kit": ["ui/index.ts"], "@/*": ["./*"]}}}
== src/app/layout.tsx import './all.css'; import { Nav } from '@kit'; export default () => <Nav />
== src/app/all.css @import "../styles/tokens";
== src/styles/_tokens.scss
== src/app/page.tsx // import Chart from '@/Chart'
   export default () => <a href="/cart">it's here</a>
== src/app/(shop)/layout.tsx import { Badge } from '@kit'; export default () => <Badge />
== src/app/(shop)/cart/page.tsx import { Price } from '@kit'; const C = dynamic(() => import('Chart')); export default () => <Price />
== src/app/(shop)/@modal/(.)photo/page.tsx export default () => null
== src/app/blog/[slug]/page.tsx export default ({ slug }) => import(`../../../posts/${slug}.tsx`)
== src/app/blog/new/page.tsx import type { P } from '@/Chart'; import { rows } from '@/db'; export default () => rows
== src/app/docs/[...path]/page.tsx export default () => null
== src/app/api/rows/route.ts import { rows } from '@/db'; export const GET = () => rows
== src/pages/old.tsx import { Price } from '../ui'; export default () => <Price />
== src/ui/index.ts export * from './Nav'; export * from './more'; export { default as Badge } from './Badge'
== src/ui/more.ts import Cost from './Price'; import Idle from './Idle'; export { Cost as Price, Idle }
== src/ui/Nav.tsx export function Nav() {}
== src/ui/Badge.tsx export default 1
== src/ui/Price.tsx import s from './price.module.scss'; export default s
== src/ui/price.module.scss
== src/ui/Idle.tsx export default 1
== src/Chart.tsx export default 1
== src/db.ts export const rows = []
== src/posts/first.tsx export default 1
"#,
    );
    next.chooses(&[
        ("src/Chart.tsx", "/cart"),
        ("src/ui/price.module.scss", "/cart /old"),
        ("src/ui/Badge.tsx", "/cart"),
        ("src/app/(shop)/@modal/(.)photo/page.tsx", "/cart"),
        ("src/posts/first.tsx", "/blog/first"),
        ("src/app/docs/[...path]/page.tsx", "(/docs/[...path])"),
        ("src/styles/_tokens.scss", "/ /cart /blog/first /blog/new (/docs/[...path])"),
        ("src/db.ts", "all"),
        ("src/ui/Idle.tsx", "unknown"),
    ]);
    assert_eq!(next.addresses(), "/ /blog/new /cart /old");
}

#[test]
fn a_routers_pages_are_told_from_its_shell() {
    let mut react = Repository::new(
        "",
        "/ /cart /users/7 /admin/logs /unheard",
        r#"
== package.json {"dependencies": {"react-router": "7"}}
== index.html <script type="module" src="/src/boot.jsx"></script>
== src/boot.jsx import Root from './Root'; render(<Root />)
== src/Root.jsx import Home from './Home'; import Cart from './Cart'; import Menu from './Menu'; import Both from './Both'
   import Users from './Users'; import Admin from './Admin'; import Lost from './Lost'
   const User = lazy(() => import('./User'));
   export default function Root() { return <div><Menu title="Cart">Cart</Menu><Both /><Routes>
     <Route index element={<Home />} /><Route path="/cart" element={<Cart><Both /></Cart>} />
     <Route path="users" element={<Users />}><Route path=":id" element={<User />} /></Route>
     <Route path="/admin/*" element={<Admin />} /><Route path="*" element={<Lost />} /></Routes></div> }
== src/Home.jsx export default 1
== src/Cart.jsx import './cart.css'; import Total from './Total'; export default Total
== src/Total.jsx export default 1
== src/cart.css
== src/User.jsx import './user.css'; export default 1
== src/user.css
== src/Users.jsx export default 1
== src/Admin.jsx import Logs from './Logs'; export default () => <Routes><Route path="/logs" element={<Logs />} /></Routes>
== src/Logs.jsx export default 1
== src/Menu.jsx export default 1
== src/Both.jsx export default 1
== src/Lost.jsx export default 1
"#,
    );
    react.chooses(&[
        ("src/Total.jsx", "/cart /unheard"),
        ("src/Home.jsx", "/ /unheard"),
        ("src/Users.jsx", "/users/7 /unheard (/users)"),
        ("src/user.css", "/users/7 /unheard"),
        ("src/Logs.jsx", "/admin/logs /unheard"),
        ("src/cart.css", "all"),
        ("src/Menu.jsx", "all"),
        ("src/Both.jsx", "all"),
        ("src/Root.jsx", "all"),
    ]);
    assert_eq!(react.addresses(), "/ /admin /cart /users");
}

#[test]
fn route_objects_may_be_lazy_nested_and_in_several_files() {
    Repository::new(
        "",
        "/#/ /#/team /#/team/pay /#/help",
        r#"
== package.json {}
== vite.config.js export default { resolve: { alias: { '@views': fileURLToPath(new URL('./src/screens', import.meta.url)) } } }
== src/main.js import router from './routing'; createApp(App).use(router)
== src/routing.js import Home from '@views/Home.vue'; import Icon from './Icon.vue'; import Team from '@views/Team.vue'
   import inner from './inner'; import Help from '@views/Help.vue'
   export default createRouter({ routes: [{ path: '/', name: 'Home', component: Home, meta: { icon: Icon } },
     { path: '/team', component: Team, children: inner }, { path: '/help', component: Help }] })
== src/inner.js export default [{ path: '', component: () => import('@views/List.vue') }, { path: 'pay', component: () => import('@views/Pay.vue') }]
== src/screens/Home.vue <script setup>import router from '../routing'</script><style scoped></style>
== src/screens/Help.vue <style>p {}</style>
== src/screens/Team.vue
== src/screens/List.vue
== src/screens/Pay.vue <style scoped lang="scss">@use "../mixins";</style>
== src/_mixins.scss
== src/Icon.vue
"#,
    )
    .chooses(&[
        ("src/screens/Home.vue", "/#/"),
        ("src/screens/Team.vue", "/#/team /#/team/pay"),
        ("src/screens/List.vue", "/#/ /#/team"),
        ("src/_mixins.scss", "/#/team/pay"),
        ("src/screens/Help.vue", "all"),
        ("src/Icon.vue", "all"),
    ]);
}

#[test]
fn a_table_is_a_router_only_if_the_address_alone_looks_into_it() {
    Repository::new(
        "",
        "/ /a /b",
        r#"
== package.json {}
== src/App.vue <script setup>import A from './A.vue'; import B from './B.vue'; import Home from './Home.vue'; import Icon from './Icon.vue'
   const icons = { '/a': Icon }; const view = { '/a': A, '/b': B }[location.pathname] ?? Home</script>
   <template><component v-for="path in all" :is="icons[path]" /><component :is="view" /></template>
== src/A.vue
== src/B.vue
== src/Home.vue
== src/Icon.vue
"#,
    )
    .chooses(&[("src/A.vue", "/ /a"), ("src/Home.vue", "all"), ("src/Icon.vue", "all")]);
}

#[test]
fn tanstack_has_routes_in_files_and_in_code() {
    Repository::new(
        "",
        "/ /posts /posts/1",
        r#"
== package.json {}
== src/main.tsx import { routeTree } from './routeTree.gen'; createRouter({ routeTree })
== src/routeTree.gen.ts import { Route as a } from './routes/index'; import { Route as b } from './routes/_in.posts'; export const routeTree = [a, b]
== src/routes/__root.tsx
== src/routes/index.tsx export const Route = createFileRoute('/')({})
== src/routes/_in.tsx export const Route = createFileRoute('/_in')({})
== src/routes/_in.posts.tsx export const Route = createFileRoute('/_in/posts')({})
== src/routes/_in.posts.$id.tsx export const Route = createFileRoute('/_in/posts/$id')({})
"#,
    )
    .chooses(&[("src/routes/index.tsx", "/"), ("src/routes/_in.tsx", "/posts /posts/1"), ("src/routes/__root.tsx", "all")]);
    Repository::new(
        "",
        "/ /posts /posts/1",
        r#"
== package.json {}
== src/main.tsx import Home from './Home'; import Posts from './Posts'; import Post from './Post'
   const root = createRootRoute({}); const home = createRoute({ getParentRoute: () => root, path: '/', component: Home })
   const posts = createRoute({ getParentRoute: () => root, path: 'posts', component: Posts })
   const post = createRoute({ getParentRoute: () => posts, path: '$id', component: Post })
== src/Home.tsx export default 1
== src/Posts.tsx export default 1
== src/Post.tsx export default 1
"#,
    )
    .chooses(&[("src/Posts.tsx", "/posts /posts/1"), ("src/Post.tsx", "/posts/1")]);
}

#[test]
fn sveltekit_in_a_workspace_reaches_its_packages() {
    Repository::new(
        "apps/web",
        "/ /de/plans",
        r#"
== package.json {"workspaces": ["apps/*", "packages/*"]}
== packages/ui/package.json {"name": "@acme/ui", "exports": {".": {"import": "./dist/index.js"}, "./icons/*": "./src/art/*.svelte"}}
== packages/ui/src/index.ts export { default as Card } from './Card.svelte'; export { default as Tab } from './Tab.svelte'
== packages/ui/src/Card.svelte
== packages/ui/src/Tab.svelte
== packages/ui/src/art/Star.svelte
== apps/web/package.json {"dependencies": {"@acme/ui": "*"}}
== apps/web/src/routes/+layout.svelte <script>import { page } from '$app/stores'</script>
== apps/web/src/routes/+page.svelte <script>import { Tab } from '@acme/ui'; import Star from '@acme/ui/icons/Star'</script>
== apps/web/src/routes/(site)/[[lang]]/plans/+page.svelte <script>import { Card } from '@acme/ui'</script>
== apps/web/src/routes/(site)/[[lang]]/plans/+page.server.ts import { all } from '$lib/stores'; export const load = all
== apps/web/src/lib/stores.ts export const all = 1
"#,
    )
    .chooses(&[
        ("packages/ui/src/Card.svelte", "/de/plans"),
        ("packages/ui/src/art/Star.svelte", "/"),
        ("apps/web/src/lib/stores.ts", "/de/plans"),
        ("apps/web/src/routes/+layout.svelte", "/ /de/plans"),
    ]);
}

#[test]
fn nuxt_and_astro_import_what_a_file_only_names() {
    Repository::new(
        "",
        "/ /users/1",
        r#"
== package.json {"dependencies": {"nuxt": "4"}}
== app/layouts/default.vue <template><site-nav /></template>
== app/pages/index.vue <template><LazyShopCard /></template>
== app/pages/users.vue <script setup>const all = useUsers()</script>
== app/pages/users/[id].vue
== app/components/SiteNav.vue
== app/components/shop/Card.vue
== app/composables/people.ts export const useUsers = () => []
"#,
    )
    .chooses(&[
        ("app/components/shop/Card.vue", "/"),
        ("app/composables/people.ts", "/users/1 (/users)"),
        ("app/components/SiteNav.vue", "all"),
    ]);
    Repository::new(
        "",
        "/ /about/ /blog/a",
        r#"
== package.json {"dependencies": {"astro": "5"}}
== src/pages/index.astro ---
import Ad from '@ads'
---
== src/pages/about.md ---
layout: ../layouts/Prose.astro
---
== src/pages/blog/[id].astro ---
import { getEntry } from 'astro:content'
---
== src/content/blog/a.mdx import Note from '../../Note.astro'
== src/layouts/Prose.astro
== src/Note.astro
"#,
    )
    // Nothing says what `@ads` is, so `/` may have either.
    .chooses(&[("src/layouts/Prose.astro", "/ /about/"), ("src/Note.astro", "/ /blog/a")]);
}

#[test]
fn a_template_is_included_and_a_link_is_no_include() {
    Repository::new(
        "",
        "/",
        r#"
== views/cart.html {% extends "base.html" %}{% include 'parts/total.html' %}
== views/home.html {% extends "base.html" %}<a href="cart.html">Cart</a>
== views/base.html
== views/parts/total.html
"#,
    )
    .chooses(&[
        ("views/parts/total.html", "views/cart.html views/parts/total.html"),
        ("views/base.html", "views/base.html views/cart.html views/home.html"),
    ]);
}
