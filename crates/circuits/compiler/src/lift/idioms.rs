//! The loops that circom writes for whole arrays, in forms that the later passes can follow.

use super::syntax::{CELL_BYTES, Condition, Expression, Statement, Test};
use crate::field::Operator;

/// The statements for a loop of `body`.
pub(super) fn simplify_loop(body: Vec<Statement>) -> Vec<Statement> {
    (as_block_copy(&body).or_else(|| as_comparison(&body)))
        .unwrap_or_else(|| vec![Statement::Loop(body)])
}

/// An array is copied by a loop that counts one local down and steps two others along.
fn as_block_copy(body: &[Statement]) -> Option<Vec<Statement>> {
    let [
        exit,
        Statement::Copy {
            to,
            from,
            count: one,
        },
        steps @ ..,
    ] = body
    else {
        return None;
    };
    let Test::Integer(count) = leaves_unless(exit)? else {
        return None;
    };
    let strides = [(to, CELL_BYTES), (from, CELL_BYTES), (count, -1)];
    let mut statements = vec![Statement::Copy {
        to: to.clone(),
        from: from.clone(),
        count: count.clone(),
    }];
    for (variable, stride) in strides {
        if !steps.contains(&advance(variable, stride, Expression::constant(1))?) {
            return None;
        }
        statements.push(advance(variable, stride, count.clone())?);
    }
    let is_plain = to != from && steps.len() == strides.len() && one.as_constant() == Some(1);
    is_plain.then_some(statements)
}

/// Two arrays are compared by a loop that leaves at their first difference. This one goes on to the end,
/// and skips the comparisons after that, so its course depends on no signal.
fn as_comparison(body: &[Statement]) -> Option<Vec<Statement>> {
    let [
        compare @ Statement::Apply {
            operator: Operator::Equal,
            out,
            operands: [a, b],
        },
        difference,
        count_down,
        end,
        steps @ ..,
    ] = body
    else {
        return None;
    };
    let Test::Integer(count) = leaves_unless(end)? else {
        return None;
    };
    let step = |variable, stride| advance(variable, stride, Expression::constant(1));
    let changed = [count, a, b].map(Expression::as_offset_local);
    let is_plain = *leaves_unless(difference)? == Test::Cell(out.clone())
        && *count_down == step(count, -1)?
        && steps == [step(a, CELL_BYTES)?, step(b, CELL_BYTES)?]
        && !changed.contains(&Some(out.as_offset_local()?));
    let mut turn = body[2..].to_vec();
    turn.push(Statement::If {
        condition: Condition {
            test: Test::Cell(out.clone()),
            is_negated: false,
        },
        then: vec![compare.clone()],
        otherwise: Vec::new(),
    });
    let mut statements = vec![compare.clone(), Statement::Loop(turn)];
    statements.extend(changed.into_iter().flatten().map(Statement::Forget));
    is_plain.then_some(statements)
}

/// The test, if `statement` only leaves the loop where that fails.
fn leaves_unless(statement: &Statement) -> Option<&Test> {
    let Statement::If {
        condition,
        then,
        otherwise,
    } = statement
    else {
        return None;
    };
    let is_exit = condition.is_negated && then == &[Statement::Break] && otherwise.is_empty();
    is_exit.then_some(&condition.test)
}

/// `variable += stride steps`, if `variable` is a local.
fn advance(variable: &Expression, stride: i64, steps: Expression) -> Option<Statement> {
    let local = (variable.as_offset_local()).filter(|_| variable.constant == 0)?;
    Some(Statement::Set(
        local,
        variable.clone().add_scaled(stride, steps)?,
    ))
}
