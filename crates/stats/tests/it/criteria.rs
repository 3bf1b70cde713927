use skyshoe_stats::{Criterion, Error, LooTerm, Term, model_weights};

use crate::fixture::{Case, cases};

const LOO: &str = include_str!("../fixtures/loo.txt");

fn terms<T>(case: &Case, term: impl Fn(&[f64]) -> T) -> Vec<T> {
    let values = case.values();
    values.outer_iter().map(|row| term(&row.to_vec())).collect()
}

fn loo(case: &Case) -> Criterion {
    Criterion::from_iter(terms(case, |row| LooTerm::new(row).term))
}

#[test]
fn criteria_match_the_loo_package() {
    let cases = cases(LOO);
    assert_eq!(cases.len(), 3);
    for case in cases.values() {
        let waic = Criterion::from_iter(terms(case, Term::waic));
        for (field, criterion) in [("waic", waic), ("loo", loo(case))] {
            let estimate = criterion.estimate();
            case.expect(field, &[estimate.value, estimate.se, criterion.penalty()]);
        }
        case.expect("pareto_k", &terms(case, |row| LooTerm::new(row).pareto_k));
    }
}

#[test]
fn differences_and_weights_match_the_loo_package() {
    let cases = cases(LOO);
    let (narrow, wide) = (loo(&cases["narrow"]), loo(&cases["wide"]));
    let difference = wide.minus(&narrow).unwrap();
    cases["wide"].expect("minus_narrow", &[difference.value, difference.se]);
    let weights = model_weights(&[narrow.estimate().value, wide.estimate().value]);
    cases["wide"].expect("weights", &weights);

    let shorter = Criterion::from_iter(wide.terms()[1..].to_vec());
    assert_eq!(wide.minus(&shorter), Err(Error::TermCount(8, 7)));
}

#[test]
fn an_observation_that_no_draw_affects_has_no_penalty() {
    let LooTerm { term, pareto_k } = LooTerm::new(&[-2000.0; 100]);
    approx::assert_abs_diff_eq!(term.elpd, -2000.0, epsilon = 1e-10);
    approx::assert_abs_diff_eq!(term.penalty, 0.0, epsilon = 1e-10);
    assert_eq!(pareto_k, f64::INFINITY);
}
