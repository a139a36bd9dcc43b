//! As much of an expression as says which strings and styles it can give.

use std::ops::Range;

use oxc_ast::ast::{self, Expression};
use oxc_span::{GetSpan, Span};

#[derive(Debug, Clone, PartialEq)]
pub struct Expr {
    /// In bytes of the file, with any quotes.
    pub span: Range<usize>,
    pub kind: Kind,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Kind {
    /// A string, or a fixed part of a template. `inner` is its place without quotes.
    Text {
        value: String,
        inner: Range<usize>,
    },
    Number(f64),
    /// The fixed parts and the holes of a template or an attribute, or the sides of a `+`.
    Join(Vec<Expr>),
    /// A template's tag, and its parts as in `Join`.
    Tagged(Box<Expr>, Vec<Expr>),
    Name(String),
    /// The key of `a.b` is the text `b`.
    Member(Box<Expr>, Box<Expr>),
    Call(Box<Expr>, Vec<Expr>),
    Object(Vec<Property>),
    Array(Vec<Expr>),
    /// What `?:`, `||` or `??` may give, or the right side of `&&`.
    Choice(Vec<Expr>),
    /// What it returns.
    Function(Vec<Expr>),
    Spread(Box<Expr>),
    Other,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Property {
    pub span: Range<usize>,
    /// A plain key is a text, quoted or not. A spread has none.
    pub key: Option<Expr>,
    pub value: Expr,
}

impl Expr {
    pub(crate) fn text_at(span: Range<usize>, value: String) -> Self {
        Self { kind: Kind::Text { value, inner: span.clone() }, span }
    }

    pub(crate) fn other(span: Range<usize>) -> Self {
        Self { span, kind: Kind::Other }
    }

    pub fn text(&self) -> Option<&str> {
        match &self.kind {
            Kind::Text { value, .. } => Some(value),
            _ => None,
        }
    }

    /// `a` or `a.b.c`.
    pub fn path(&self) -> Option<String> {
        match &self.kind {
            Kind::Name(name) => Some(name.clone()),
            Kind::Member(object, key) => Some(format!("{}.{}", object.path()?, key.text()?)),
            _ => None,
        }
    }

    /// The value of a key, if this is an object.
    pub fn get(&self, key: &str) -> Option<&Self> {
        let Kind::Object(properties) = &self.kind else { return None };
        properties.iter().rfind(|property| property.name() == Some(key)).map(|property| &property.value)
    }
}

impl Property {
    pub fn name(&self) -> Option<&str> {
        self.key.as_ref()?.text()
    }
}

/// Copies from the parser's tree of a script that starts at this offset of its file.
#[derive(Clone, Copy)]
pub(crate) struct Lowering(pub usize);

impl Lowering {
    pub fn range(self, span: Span) -> Range<usize> {
        self.0 + span.start as usize..self.0 + span.end as usize
    }

    pub fn string(self, literal: &ast::StringLiteral) -> Expr {
        let span = self.range(literal.span);
        let inner = span.start + 1..span.end.saturating_sub(1);
        Expr { span, kind: Kind::Text { value: literal.value.to_string(), inner } }
    }

    pub fn expr(self, expression: &Expression) -> Expr {
        let expression = expression.get_inner_expression();
        let span = self.range(expression.span());
        let kind = match expression {
            Expression::StringLiteral(literal) => return self.string(literal),
            Expression::NumericLiteral(number) => Kind::Number(number.value),
            Expression::UnaryExpression(unary) => match (unary.operator.as_str(), &unary.argument) {
                ("-", Expression::NumericLiteral(number)) => Kind::Number(-number.value),
                _ => Kind::Other,
            },
            Expression::TemplateLiteral(template) => match &self.parts(template)[..] {
                [only] => only.kind.clone(),
                parts => Kind::Join(parts.to_vec()),
            },
            Expression::TaggedTemplateExpression(tagged) => return self.tagged(tagged),
            Expression::BinaryExpression(sum) if sum.operator.as_str() == "+" => {
                Kind::Join(vec![self.expr(&sum.left), self.expr(&sum.right)])
            }
            Expression::Identifier(name) => Kind::Name(name.name.to_string()),
            Expression::ThisExpression(_) => Kind::Name("this".into()),
            Expression::CallExpression(call) => self.call(call),
            Expression::ChainExpression(chain) => match &chain.expression {
                ast::ChainElement::CallExpression(call) => self.call(call),
                other => other.as_member_expression().map_or(Kind::Other, |member| self.member(member)),
            },
            Expression::ObjectExpression(object) => {
                Kind::Object(object.properties.iter().map(|property| self.property(property)).collect())
            }
            Expression::ArrayExpression(array) => {
                let item = |item: &ast::ArrayExpressionElement| match item {
                    ast::ArrayExpressionElement::SpreadElement(spread) => self.spread(spread),
                    _ => self.if_any(item.as_expression(), item.span()),
                };
                Kind::Array(array.elements.iter().map(item).collect())
            }
            Expression::ConditionalExpression(choice) => {
                Kind::Choice(vec![self.expr(&choice.consequent), self.expr(&choice.alternate)])
            }
            Expression::LogicalExpression(choice) => {
                let left = (!choice.operator.is_and()).then(|| self.expr(&choice.left));
                Kind::Choice(left.into_iter().chain([self.expr(&choice.right)]).collect())
            }
            Expression::ArrowFunctionExpression(arrow) => Kind::Function(match &arrow.body {
                ast::ArrowFunctionBody::FunctionBody(body) => self.returned(&body.statements),
                body => vec![self.if_any(body.as_expression(), body.span())],
            }),
            Expression::FunctionExpression(function) => return self.function(function),
            other => other.as_member_expression().map_or(Kind::Other, |member| self.member(member)),
        };
        Expr { span, kind }
    }

    pub fn if_any(self, expression: Option<&Expression>, span: Span) -> Expr {
        expression.map_or_else(|| Expr::other(self.range(span)), |expression| self.expr(expression))
    }

    pub fn function(self, function: &ast::Function) -> Expr {
        let returned = function.body.iter().flat_map(|body| self.returned(&body.statements)).collect();
        Expr { span: self.range(function.span), kind: Kind::Function(returned) }
    }

    pub fn tagged(self, tagged: &ast::TaggedTemplateExpression) -> Expr {
        let kind = Kind::Tagged(self.expr(&tagged.tag).into(), self.parts(&tagged.quasi));
        Expr { span: self.range(tagged.span), kind }
    }

    /// Fixed parts and holes in turn, from a fixed part to a fixed part.
    pub fn parts(self, template: &ast::TemplateLiteral) -> Vec<Expr> {
        let mut holes = template.expressions.iter();
        let with_hole = |part: &ast::TemplateElement| {
            let fixed = Expr::text_at(self.range(part.span), part.value.raw.to_string());
            [fixed].into_iter().chain(holes.next().map(|hole| self.expr(hole)))
        };
        template.quasis.iter().flat_map(with_hole).collect()
    }

    fn returned(self, statements: &[ast::Statement]) -> Vec<Expr> {
        let one = |statement: &ast::Statement| self.returned(std::slice::from_ref(statement));
        let of = |statement: &ast::Statement| match statement {
            ast::Statement::ReturnStatement(it) => Vec::from_iter(it.argument.iter().map(|it| self.expr(it))),
            ast::Statement::BlockStatement(block) => self.returned(&block.body),
            ast::Statement::IfStatement(it) => {
                it.alternate.iter().chain([&it.consequent]).flat_map(one).collect()
            }
            ast::Statement::SwitchStatement(it) => {
                it.cases.iter().flat_map(|case| self.returned(&case.consequent)).collect()
            }
            _ => Vec::new(),
        };
        statements.iter().flat_map(of).collect()
    }

    fn spread(self, spread: &ast::SpreadElement) -> Expr {
        Expr { span: self.range(spread.span), kind: Kind::Spread(self.expr(&spread.argument).into()) }
    }

    fn call(self, call: &ast::CallExpression) -> Kind {
        let argument = |argument: &ast::Argument| match argument {
            ast::Argument::SpreadElement(spread) => self.spread(spread),
            _ => self.if_any(argument.as_expression(), argument.span()),
        };
        Kind::Call(self.expr(&call.callee).into(), call.arguments.iter().map(argument).collect())
    }

    fn member(self, member: &ast::MemberExpression) -> Kind {
        let key = match member {
            ast::MemberExpression::StaticMemberExpression(it) => {
                Expr::text_at(self.range(it.property.span), it.property.name.to_string())
            }
            ast::MemberExpression::ComputedMemberExpression(it) => self.expr(&it.expression),
            ast::MemberExpression::PrivateFieldExpression(_) => return Kind::Other,
        };
        Kind::Member(self.expr(member.object()).into(), key.into())
    }

    fn property(self, property: &ast::ObjectPropertyKind) -> Property {
        let (key, value) = match property {
            ast::ObjectPropertyKind::SpreadProperty(spread) => (None, self.spread(spread)),
            ast::ObjectPropertyKind::ObjectProperty(it) => {
                let key = match &it.key {
                    ast::PropertyKey::StaticIdentifier(name) => {
                        Expr::text_at(self.range(name.span), name.name.to_string())
                    }
                    key => self.if_any(key.as_expression(), key.span()),
                };
                (Some(key), self.expr(&it.value))
            }
        };
        Property { span: self.range(property.span()), key, value }
    }
}
