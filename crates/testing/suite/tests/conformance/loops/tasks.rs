//! Host tasks, and the order of deferred launches.

use ark_bn254::Fr;
use ark_ff::Field;
use proofmill_arith::Vector;
use proofmill_device::{Devices, Queue};
use proofmill_loops::LoopsExt;
use proofmill_loops::{Error, Loops, Pending, Result, parallel};
use proofmill_testkit::{accelerator, is_real_gpu, on_each_backend};

use super::{loops, seeded};

/// Sets `target` to `source` squared so many times, which takes long enough for a missing wait to show.
fn square(
    on: &Loops,
    source: &Vector<Fr>,
    times: usize,
    target: &mut Vector<Fr>,
) -> Result<Pending<Fr>> {
    parallel!(
        on,
        sum = Sum,
        for i in 0..source.len() {
            let mut power = source[i];
            for _ in 0..times {
                power = power.square();
            }
            target[i] = power;
            sum += power;
        }
    )
}

fn squared(values: &[Fr], times: usize) -> Vec<Fr> {
    let power = |value: &Fr| (0..times).fold(*value, |power, _| power.square());
    values.iter().map(power).collect()
}

fn nested(devices: &Devices) {
    let on = loops(devices);
    let (values, shared) = seeded(200, 9);
    let mut pairs: Vec<_> = (0..5)
        .map(|_| [seeded(200, 0).1, seeded(200, 0).1])
        .collect();
    for _ in 0..2 {
        let totals = on.each(pairs.iter_mut().enumerate(), |on, (task, [left, right])| {
            on.join(
                |on| square(on, &shared, task, left)?.wait(),
                |on| square(on, &shared, task + 20, right),
            )
        });
        for (task, (left, right)) in totals.unwrap().into_iter().enumerate() {
            assert_eq!(left, squared(&values, task).iter().sum());
            let mut again = on.zeros(200).unwrap();
            let last = square(&on, &pairs[task][1], 1, &mut again).unwrap();
            assert_eq!(
                last.wait().unwrap(),
                squared(&values, task + 21).iter().sum()
            );
            assert_eq!(
                right.wait().unwrap(),
                squared(&values, task + 20).iter().sum()
            );
        }
    }
    let failure = Error::OutsideVector {
        range: 0..1,
        len: 0,
    };
    assert!(on.join(|_| Ok(()), |_| Err::<(), _>(failure)).is_err());
}

/// Two streams that nothing joins, ordered only by the vectors that they share.
fn hazards(devices: &Devices) {
    let one = loops(devices);
    let other = loops(devices);
    let slow = if is_real_gpu(devices) { 4000 } else { 400 };
    let (values, mut a) = seeded(64, 10);
    let (fresh, c) = seeded(64, 11);
    let mut b = one.zeros(64).unwrap();
    let mut d = one.zeros(64).unwrap();
    // A read after a write, a write after a read, and a write after a write.
    drop(square(&one, &a, slow, &mut b).unwrap());
    drop(square(&other, &b, 1, &mut a).unwrap());
    drop(square(&one, &a, slow, &mut d).unwrap());
    drop(square(&other, &c, 0, &mut a).unwrap());
    drop(square(&one, &c, slow, &mut b).unwrap());
    drop(square(&other, &c, 1, &mut b).unwrap());
    assert!(d.to_vec().unwrap() == squared(&values, 2 * slow + 1));
    one.wait().unwrap();
    assert!(a.to_vec().unwrap() == fresh);
    assert!(b.to_vec().unwrap() == squared(&fresh, 1));
}

fn many_tasks(devices: &Devices) {
    let on = loops(devices);
    let (values, shared) = seeded(3, 19);
    let powers = on.each(0..100, |on, times| {
        let mut power = on.zeros(3)?;
        square(on, &shared, times, &mut power).map(|_| power)
    });
    for (times, power) in powers.unwrap().iter().enumerate() {
        assert_eq!(power.to_vec().unwrap(), squared(&values, times));
    }
}

fn long_chain(devices: &Devices) {
    let on = loops(devices);
    let (values, mut a) = seeded(4, 12);
    for step in 0..700 {
        let mut next = on.zeros(4).unwrap();
        let on = if step % 100 == 0 { on.for_size(4) } else { &on };
        drop(square(on, &a, 1, &mut next).unwrap());
        a = next;
    }
    assert_eq!(a.to_vec().unwrap(), squared(&values, 700));
}

#[test]
fn tasks_get_a_stream_each() {
    let on = loops(&accelerator());
    let (_, shared) = seeded(3, 20);
    let stream_of = |on: &Loops| {
        on.enqueue(
            &[&shared],
            &mut on.zeros::<u32>(1)?,
            |queue, _| match queue {
                Queue::Gpu(stream) => Ok::<_, Error>(stream.record()?),
                Queue::Cpu => unreachable!(),
            },
        )
    };
    let (first, second) = on.join(stream_of, stream_of).unwrap();
    let own = stream_of(&on).unwrap();
    let own_again = stream_of(&on).unwrap();
    assert!(own.shares_stream_with(&own_again));
    assert!(!first.shares_stream_with(&second) && !first.shares_stream_with(&own));
}

on_each_backend! {
    tasks_nest_and_join => nested;
    tasks_may_outnumber_streams => many_tasks;
    vectors_order_streams => hazards;
    a_long_chain_passes_through_the_host => long_chain;
}
