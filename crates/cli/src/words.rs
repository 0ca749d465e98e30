//! snarkjs's other names for the commands that we have, in upper or lower case as snarkjs takes them.

use std::ffi::OsString;

/// Each command, and its other names.
const ALIASES: &[(&str, &[&str])] = &[
    ("groth16 setup", &["g16s", "zkn", "zkey new"]),
    ("groth16 prove", &["g16p", "zpw", "zksnark proof", "proof"]),
    ("groth16 fullprove", &["g16f", "g16i"]),
    ("groth16 verify", &["g16v", "verify"]),
    ("plonk setup", &["pks"]),
    ("plonk prove", &["pkp"]),
    ("plonk fullprove", &["pkf"]),
    ("plonk verify", &["pkv"]),
    ("fflonk setup", &["ffs"]),
    ("fflonk prove", &["ffp"]),
    ("fflonk fullprove", &["fff"]),
    ("fflonk verify", &["ffv"]),
    ("powersoftau new", &["ptn"]),
    ("powersoftau contribute", &["ptc"]),
    ("powersoftau beacon", &["ptb"]),
    // `convert` adds the one basis that early files lack, and preparing again does so too.
    (
        "powersoftau prepare phase2",
        &["pt2", "powersoftau convert", "ptcv"],
    ),
    ("powersoftau verify", &["ptv"]),
    ("powersoftau truncate", &["ptt"]),
    ("powersoftau export challenge", &["ptec"]),
    ("powersoftau export json", &["ptej"]),
    ("powersoftau challenge contribute", &["ptcc"]),
    ("powersoftau import response", &["ptir"]),
    ("zkey contribute", &["zkc"]),
    ("zkey beacon", &["zkb"]),
    // The first that fits is taken, so the short form of the second does not hide the first.
    ("zkey verify init", &["zkey verify init", "zkvi"]),
    (
        "zkey verify r1cs",
        &["zkey verify r1cs", "zkey verify", "zkv", "zkvr"],
    ),
    ("zkey export bellman", &["zkeb"]),
    ("zkey bellman contribute", &["zkbc"]),
    ("zkey import bellman", &["zkib"]),
    ("zkey export verificationkey", &["zkev"]),
    ("zkey export soliditycalldata", &["zkesc", "generatecall"]),
    ("wtns calculate", &["wc", "calculatewitness"]),
    (
        "zkey export solidityverifier",
        &["zkesv", "generateverifier"],
    ),
    ("zkey export json", &["zkej"]),
    ("wtns debug", &["wd"]),
    ("wtns export json", &["wej"]),
    ("wtns check", &["wchk"]),
    ("r1cs print", &["rp", "print"]),
    ("r1cs export json", &["rej"]),
    ("r1cs info", &["ri", "info"]),
];

/// snarkjs takes any of its flags after one dash or two.
const FLAGS: [&str; 14] = [
    "name", "n", "entropy", "e", "verbose", "v", "nopoints", "nocheck", "get", "g", "set", "s",
    "trigger", "t",
];

/// Rewrites a command line into the names that `program` knows. Files' names are left as they are.
pub fn in_our_names(program: &clap::Command, mut words: Vec<OsString>) -> Vec<OsString> {
    words
        .iter_mut()
        .take_while(|word| *word != "--")
        .for_each(mend_dashes);
    let mut places = places_of_plain_words(program, &words);
    if places.first().is_some_and(|&at| words[at] == "help") {
        places.remove(0);
    }
    let starts_with = |alias: &str| {
        let typed = places.iter().map(|&at| words[at].to_ascii_lowercase());
        typed.take(alias.split(' ').count()).eq(alias.split(' '))
    };
    let mut pairs = ALIASES
        .iter()
        .flat_map(|(name, aliases)| aliases.iter().map(move |alias| (name, alias)));
    if let Some((name, alias)) = pairs.find(|(_, alias)| starts_with(alias)) {
        for &at in places[..alias.split(' ').count()].iter().rev() {
            words.remove(at);
        }
        words.splice(places[0]..places[0], name.split(' ').map(OsString::from));
        return words;
    }

    let mut command = program;
    for at in places {
        let Some(next) = command.find_subcommand(words[at].to_ascii_lowercase()) else {
            break;
        };
        words[at].make_ascii_lowercase();
        command = next;
    }
    words
}

/// Gives a long flag two dashes, and a short one one. clap would read `-name=A` as `-n ame=A`.
fn mend_dashes(word: &mut OsString) {
    let Some(typed) = word.to_str().filter(|typed| typed.starts_with('-')) else {
        return;
    };
    let bare = typed.trim_start_matches('-');
    let name = bare.split_once('=').map_or(bare, |(name, _)| name);
    if FLAGS.contains(&name) {
        *word = format!("{}{bare}", if name.len() == 1 { "-" } else { "--" }).into();
    }
}

/// The positions of the words that are neither the program, a flag nor the value of one of its flags.
fn places_of_plain_words(program: &clap::Command, words: &[OsString]) -> Vec<usize> {
    let is_plain = |&at: &usize| {
        !words[at].as_encoded_bytes().starts_with(b"-") && !takes_value(program, &words[at - 1])
    };
    (1..words.len()).filter(is_plain).collect()
}

/// Whether `word` is a long flag with a value, of `command` or of any command below it.
fn takes_value(command: &clap::Command, word: &OsString) -> bool {
    let Some(name) = word.to_str().and_then(|word| word.strip_prefix("--")) else {
        return false;
    };
    let mut flags = command.get_arguments();
    flags.any(|flag| flag.get_long() == Some(name) && flag.get_action().takes_values())
        || (command.get_subcommands()).any(|below| takes_value(below, word))
}
