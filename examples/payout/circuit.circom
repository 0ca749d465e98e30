pragma circom 2.0.0;

// Divides an amount evenly, and logs the share.
template Share() {
    signal input amount;
    signal input parts;
    signal output each;
    each <-- amount \ parts;
    log(each);
    each * parts === amount;
}

// Two shares of one amount.
template Spend() {
    signal input amount;
    signal input parts[2];
    signal output product;
    component share[2];
    for (var i = 0; i < 2; i++) {
        share[i] = Share();
        share[i].amount <== amount;
        share[i].parts <== parts[i];
    }
    product <== share[0].each * share[1].each;
    assert(product != 49);
}

template Payout() {
    signal input amount[3];
    signal input parts[3][2];
    signal input identityOfPayer;
    signal input fee;
    signal output total;
    component spend[3];
    // The components run in another order than they are numbered.
    for (var i = 0; i < 3; i++) spend[i] = Spend();
    for (var i = 0; i < 3; i++) {
        spend[2 - i].amount <== amount[2 - i];
        spend[2 - i].parts[0] <== parts[2 - i][0];
        spend[2 - i].parts[1] <== parts[2 - i][1];
    }
    signal charge;
    charge <== fee * identityOfPayer;
    log(charge);
    total <== spend[0].product * spend[1].product + spend[2].product - charge;
    assert(fee != 13);
}

component main = Payout();
