//! Indices out of range, division by zero, races and limits.

use std::collections::HashMap;

use proofmill_arith::Vector;
use proofmill_device::Devices;
use proofmill_loops::{Cause, Error, Loops, Result, batch, helpers, map, parallel};
use proofmill_testkit::{on_each_backend, rng};
use rand::Rng;

use super::loops;

helpers! {
    fn pick(at: usize) -> u32 {
        [10, 20, 30u32][at]
    }
}

/// Row 0 of `cases` is an index to read, row 1 one for a helper, and row 2 a divisor.
fn risky(on: &Loops, cases: [u64; 3], len: usize, out: &mut Vector<u32>) -> Result<()> {
    let table = Vector::from(vec![1u32, 2, 3, 4]);
    let cases = Vector::from(cases.to_vec());
    parallel!(
        on,
        for i in 0..len {
            let mine = (i == 77) as u64;
            let read = table[(mine * cases[0]) as usize] + pick((mine * cases[1]) as usize);
            out[i] = read / (cases[2] as u32 + 1 - mine as u32);
        }
    )
}

fn fault_of<T>(result: Result<T>) -> (&'static str, Cause) {
    match result.map(drop) {
        Err(Error::Fault(fault)) if fault.file == file!() => (fault.code, fault.cause),
        other => panic!("expected a fault here, not {other:?}"),
    }
}

fn faults(devices: &Devices) {
    let table = ("table[(mine * cases[0]) as usize]", Cause::OutOfRange);
    let cases = [
        ([4, 0, 1], 100, table),
        ([1 << 32, 0, 1], 100, table),
        ([u64::MAX, 0, 1], 100, table),
        ([0, 3, 1], 100, ("[10, 20, 30u32][at]", Cause::OutOfRange)),
        ([0, 0, 1], 101, ("out[i]", Cause::OutOfRange)),
        ([4, 0, 0], 101, table),
        (
            [0, 0, 0],
            100,
            (
                "read / (cases[2] as u32 + 1 - mine as u32)",
                Cause::DivisionByZero,
            ),
        ),
    ];
    let on = loops(devices);
    let eager = loops(devices).eager();
    for (case, len, expected) in cases {
        let mut out = on.zeros(100).unwrap();
        assert_eq!(
            fault_of(risky(&on, case, len, &mut out).and_then(|()| on.wait())),
            expected
        );
        assert_eq!(
            fault_of(risky(&eager, case, len, &mut on.zeros(100).unwrap())),
            expected
        );
    }
    let mut out = on.zeros(100).unwrap();
    risky(&on, [3, 2, 1], 100, &mut out).unwrap();
    assert_eq!(out.read(76..78).unwrap(), [5, 34]);
    on.wait().unwrap();
}

fn faults_follow_the_data(devices: &Devices) {
    let on = loops(devices);
    let total = |a: &Vector<u32>| {
        parallel!(
            on,
            sum = Sum,
            for i in 0..a.len() {
                sum += a[i]
            }
        )?
        .wait()
    };
    let spoiled = || -> Result<_> {
        let mut first = on.zeros(100)?;
        let mut copy = on.zeros(100)?;
        risky(&on, [9, 0, 1], 100, &mut first)?;
        on.copy(&first, 0..100, &mut copy, 0)?;
        Ok(copy)
    };
    assert_eq!(
        fault_of(spoiled().and_then(|copy| total(&copy))).1,
        Cause::OutOfRange
    );
    assert_eq!(
        fault_of(spoiled().and_then(|copy| Ok(copy.to_vec()?))).1,
        Cause::OutOfRange
    );
    let in_task = on.each([9, 0], |on, at| {
        risky(on, [at, 0, 1], 100, &mut on.zeros(100)?)
    });
    assert_eq!(
        fault_of(in_task.and_then(|_| on.wait())).1,
        Cause::OutOfRange
    );
    assert_eq!(total(&vec![1, 2].into()).unwrap(), 3);
}

/// The launch bounds an index that comes from a table, and must not take it for one value.
fn lookups(devices: &Devices) {
    const TABLE: [usize; 3] = [1, 4, 0];
    let on = loops(devices).eager();
    let looked_up = |first: usize, second: usize| {
        let [a, b] = [first, second].map(|len| Vector::from((0..len).collect::<Vec<_>>()));
        map!(
            on,
            for i in 0..3 {
                a[TABLE[i]] + b[[0, i + 5, 2][i]]
            }
        )
    };
    assert_eq!(looked_up(5, 8).unwrap().to_vec().unwrap(), [1, 10, 2]);
    assert_eq!(fault_of(looked_up(4, 8)).0, "a[TABLE[i]]");
    assert_eq!(fault_of(looked_up(5, 6)).1, Cause::OutOfRange);
}

/// Random linear accesses, judged by listing what every iteration touches.
fn races(devices: &Devices) {
    let on = loops(devices);
    let mut rng = rng(8);
    let mut harmless = 0;
    let mut admitted = 0;
    for _ in 0..1500 {
        let [rows, width, trips] = [4, 5, 3].map(|most| rng.gen_range(1..=most));
        let mut stride = || [0, 1, 2, 3, 5, 12, 15, 40, -1, -4, -15][rng.gen_range(0..11)] as usize;
        let w = [stride(), stride(), stride(), 200];
        let other = [stride(), stride(), stride(), stride().wrapping_add(200)];
        let r = [0, 1, 2, 3].map(|at| if rng.gen_bool(0.7) { w[at] } else { other[at] });

        let mut expected: Vec<u32> = (0..600).collect();
        let mut vector = Vector::from(expected.clone());
        let found = parallel!(
            on,
            for (x, y) in (0..rows, 0..width) {
                for k in 0..trips {
                    vector[w[0] * x + w[1] * y + w[2] * k + w[3]] =
                        vector[r[0] * x + r[1] * y + r[2] * k + r[3]] + 1000;
                }
            }
        );

        let mut users = HashMap::<_, Vec<_>>::new();
        for step in 0..rows * width * trips {
            let iteration = step / trips;
            let k = step % trips;
            let at = |by: [usize; 4]| {
                let terms = by
                    .into_iter()
                    .zip([iteration / width, iteration % width, k, 1]);
                terms.fold(0usize, |sum, (by, index)| {
                    sum.wrapping_add(by.wrapping_mul(index))
                })
            };
            expected[at(w)] = expected[at(r)] + 1000;
            users.entry(at(w)).or_default().push((iteration, true));
            users.entry(at(r)).or_default().push((iteration, false));
        }
        let has_race = users.values().any(|users| {
            users.iter().any(|(_, writes)| *writes) && users.iter().any(|user| user.0 != users[0].0)
        });
        harmless += usize::from(!has_race);
        match found {
            Ok(()) => {
                admitted += 1;
                assert!(!has_race, "{w:?} {r:?} over {rows} x {width} x {trips}");
                assert_eq!(vector.to_vec().unwrap(), expected);
            }
            Err(Error::Race { .. }) => assert!(vector.to_vec().unwrap().into_iter().eq(0..600)),
            Err(other) => panic!("{other}"),
        }
    }
    assert!(
        harmless > 300 && admitted > harmless * 3 / 4,
        "{admitted} of {harmless}"
    );
}

on_each_backend! {
    a_fault_names_its_expression => faults;
    a_fault_reaches_whatever_depends_on_it => faults_follow_the_data;
    an_index_from_a_table_is_checked => lookups;
    no_race_is_admitted => races;
}

#[test]
fn indices_that_are_not_linear_may_race() {
    let on = Loops::host();
    let indices = Vector::from(vec![0usize, 1, 1, 3]);
    let mut out: Vector<usize> = on.zeros(4).unwrap();
    let mut list = [on.zeros::<usize>(4).unwrap(), on.zeros(4).unwrap()];
    let half_turn = 1 << 63;
    let refused = [
        parallel!(
            on,
            for i in 0..4 {
                out[[i, 0][i % 2]] = i
            }
        ),
        parallel!(
            on,
            for i in 0..4 {
                out[indices[i]] = i
            }
        ),
        parallel!(
            on,
            for i in 0..4 {
                out[i] = out[indices[i]]
            }
        ),
        parallel!(
            on,
            for i in 0..4 {
                out[i / 2] = i
            }
        ),
        parallel!(
            on,
            for i in 0..4 {
                out[i * half_turn] = i
            }
        ),
        parallel!(
            on,
            for i in 0..4 {
                out[(i << 32) as u32 as usize] = i
            }
        ),
        parallel!(
            on,
            for i in 0..4 {
                for k in 0..indices[i] {
                    out[i + k] = i
                }
            }
        ),
        parallel!(
            on,
            for i in 0..4 {
                let mut at = i;
                at &= 2;
                out[at] = i
            }
        ),
        parallel!(
            on,
            for (t, i) in (0..2, 0..4) {
                list[t][i] = list[1 - t][i]
            }
        ),
    ];
    for result in refused {
        assert!(matches!(result, Err(Error::Race { .. })), "{result:?}");
    }
}

#[test]
fn limits_are_errors() {
    let on = Loops::host();
    let list: Vec<Vector<u32>> = (0..49).map(|_| vec![1].into()).collect();
    let too_long = map!(
        on,
        for (_, _) in (0..1 << 16, 0..1 << 16) {
            0u32
        }
    );
    let too_many = map!(
        on,
        for t in 0..list.len() {
            list[t][0]
        }
    );
    let too_tall = batch!(
        on,
        count = Sum,
        for (row, _) in (0..1 << 25, 0..1) {
            count += row
        }
    );
    assert!(matches!(too_tall, Err(Error::Limit { .. })));
    assert!(matches!(too_long, Err(Error::Limit { .. })));
    assert!(matches!(too_many, Err(Error::Limit { .. })));
}

#[test]
fn a_raw_identifier_cannot_hide_a_race() {
    let on = &loops(&Devices::cpu());
    let mut a = Vector::from(vec![0u32; 8]);
    let result = parallel!(
        on,
        for i in 0..8 {
            let r#i = i / 8;
            a[i] = 1;
        }
    );
    assert!(matches!(result, Err(Error::Race { .. })), "{result:?}");
}

#[test]
fn a_division_under_a_cast_stays_under_its_guard() {
    let on = &loops(&Devices::cpu());
    let mut a = Vector::from(vec![7u32; 8]);
    let top = 8usize;
    let bottom = std::hint::black_box(0usize);
    parallel!(
        on,
        for i in 0..8 {
            if bottom != 0 {
                a[i] = (top / bottom) as u32;
            }
        }
    )
    .unwrap();
    assert_eq!(a.to_vec().unwrap(), [7; 8]);
}

/// An array goes by value up to 512 bytes, so it takes several. NVIDIA's OpenCL has room for these.
#[test]
fn captures_are_refused_if_too_large_for_a_kernel() {
    let on = loops(&proofmill_testkit::accelerator());
    let [a, b, c, d, e, f, g, h] = [[7u32; 128]; 8];
    let mut out = Vector::from(vec![0u32; 4]);
    let launched = parallel!(
        on,
        for i in 0..4 {
            out[i] = a[i] + b[i] + c[i] + d[i] + e[i] + f[i] + g[i] + h[i];
        }
    );
    if proofmill_testkit::gpu().info().max_arguments > 8 * size_of_val(&a) {
        launched.unwrap();
        assert_eq!(out.to_vec().unwrap(), [56; 4]);
    } else {
        let message = launched.unwrap_err().to_string();
        assert!(
            message.contains("put large captured values in a vector"),
            "{message}"
        );
    }
}
