//! The syntax tree. Runs of operators and of `else if` are lists, so that it stays shallow.

use crate::error::Span;
use crate::token::Token;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Type {
    Bool,
    Int,
    Float,
}

pub(crate) enum Item<'s> {
    Function(Function<'s>),
    Constants(Declaration<'s>),
}

pub(crate) struct Function<'s> {
    /// The first byte of its definition.
    pub start: usize,
    /// `None` for `void`.
    pub result: Option<Type>,
    pub name: Token<'s>,
    pub parameters: Vec<Parameter<'s>>,
    pub body: Vec<Statement<'s>>,
}

impl Function<'_> {
    pub fn is_kernel(&self) -> bool {
        self.result.is_none() && matches!(self.parameters[..], [Parameter { kind: None, .. }])
    }
}

pub(crate) struct Parameter<'s> {
    /// `None` for `Partial *`.
    pub kind: Option<Type>,
    pub name: Token<'s>,
}

pub(crate) struct Declaration<'s> {
    pub kind: Type,
    pub is_const: bool,
    pub names: Vec<(Token<'s>, Initialiser<'s>)>,
}

pub(crate) enum Initialiser<'s> {
    Zero,
    Value(Expression<'s>),
    Table(Vec<Expression<'s>>),
}

pub(crate) enum Statement<'s> {
    Declaration(Declaration<'s>),
    Assignment(Assignment<'s>),
    Call(Call<'s>),
    Block(Vec<Statement<'s>>),
    /// Each condition with its statement, and the last `else`.
    If(
        Vec<(Expression<'s>, Statement<'s>)>,
        Option<Box<Statement<'s>>>,
    ),
    For(Box<Loop<'s>>),
    Break(Span),
    Continue(Span),
    Return(Span, Option<Expression<'s>>),
}

pub(crate) struct Assignment<'s> {
    pub target: Expression<'s>,
    /// The `+` of `+=` or `++`.
    pub operator: Option<Token<'s>>,
    pub value: Expression<'s>,
}

pub(crate) struct Loop<'s> {
    pub counter: Declaration<'s>,
    pub condition: Expression<'s>,
    pub step: Assignment<'s>,
    pub body: Statement<'s>,
}

pub(crate) struct Call<'s> {
    pub name: Token<'s>,
    pub arguments: Vec<Expression<'s>>,
}

pub(crate) struct Expression<'s> {
    pub form: Form<'s>,
    pub span: Span,
}

pub(crate) enum Form<'s> {
    /// A value's bits.
    Literal(Type, u32),
    Name(Token<'s>),
    /// `pointer->field`
    Field(Token<'s>, Token<'s>),
    /// `table[index]`
    Entry(Token<'s>, Box<Expression<'s>>),
    Call(Call<'s>),
    Cast(Type, Box<Expression<'s>>),
    Unary(Token<'s>, Box<Expression<'s>>),
    /// Binary operators, applied from left to right.
    Chain(Box<Expression<'s>>, Vec<(Token<'s>, Expression<'s>)>),
    /// `a ? b : c`
    Conditional(Box<[Expression<'s>; 3]>),
}

impl Statement<'_> {
    /// Whether no path gets past it.
    pub fn always_returns(&self) -> bool {
        match self {
            Self::Return(..) => true,
            Self::Block(statements) => statements.iter().any(Self::always_returns),
            Self::If(branches, Some(otherwise)) => {
                otherwise.always_returns() && branches.iter().all(|(_, it)| it.always_returns())
            }
            _ => false,
        }
    }
}
