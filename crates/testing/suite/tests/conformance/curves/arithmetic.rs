//! The kernels' field and point functions, alone.

use ark_ec::AffineRepr;
use ark_ec::short_weierstrass::Affine;
use ark_ff::{AdditiveGroup, Field};
use proofmill_arith::{Curve, Element, as_bytes, as_bytes_mut};
use proofmill_device::{Buffer, Stream, args};
use proofmill_testkit::{
    arithmetic_program, awkward_points, awkward_values, gpu, random_points, rng,
};

fn upload<T: Element>(stream: &Stream, values: &[T]) -> Buffer {
    let buffer = stream.gpu().scratch(size_of_val(values)).unwrap();
    stream.upload(as_bytes(values), &buffer, 0).unwrap();
    buffer
}

pub fn check<C: Curve>() {
    let gpu = gpu();
    let rng = &mut rng(1);
    let stream = gpu.stream().unwrap();
    let module = gpu
        .module(&arithmetic_program::<C>(gpu.info().group_size(32)))
        .unwrap();

    let count = 1000;
    let left = awkward_values::<C::BaseField>(count, rng);
    let right = awkward_values::<C::BaseField>(count, rng);
    let mut results = vec![C::BaseField::ZERO; 8 * count];
    let a = upload(&stream, &left);
    let b = upload(&stream, &right);
    let out = upload(&stream, &results);
    stream
        .launch(
            &module.kernel("field_operations").unwrap(),
            count,
            args![&a, &b, &out, count],
        )
        .unwrap();
    stream
        .download(&out, 0, as_bytes_mut(&mut results))
        .unwrap();
    for ((&a, &b), results) in left.iter().zip(&right).zip(results.chunks(8)) {
        let expected = [
            a + b,
            a - b,
            -a,
            a * b,
            a.square(),
            a * b - b.double() * b,
            a.inverse().unwrap_or_default(),
            a * b,
        ];
        assert_eq!(results, expected, "a = {a}, b = {b}");
    }

    let awkward = awkward_points::<C>(400, rng);
    let random = random_points::<C>(40, rng);
    let left = [&awkward[..200], &random[..20]].concat();
    let right = [&awkward[200..], &random[20..]].concat();
    let count = left.len();
    let mut results = vec![Affine::<C>::zero(); 3 * count];
    let p = upload(&stream, &left);
    let q = upload(&stream, &right);
    let out = upload(&stream, &results);
    let scratch = gpu.scratch(2 * out.size()).unwrap();
    stream
        .launch(
            &module.kernel("point_operations").unwrap(),
            count,
            args![&p, &q, &scratch, &out, count],
        )
        .unwrap();
    stream
        .download(&out, 0, as_bytes_mut(&mut results))
        .unwrap();
    for ((&p, &q), results) in left.iter().zip(&right).zip(results.chunks(3)) {
        assert_eq!(
            results,
            [p + p, p + p + q + q, p + p + q],
            "p = {p}, q = {q}"
        );
    }
}
