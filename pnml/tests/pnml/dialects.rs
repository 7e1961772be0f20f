//! The ways in which editors spell a net, each of which could be misread without an error.

use spelunk_ir::Id;
use spelunk_petri::{ArcKind, Net, random};
use spelunk_pnml::{Reading, read};

use crate::{assert_refused, document};

/// A net on one line, much as in a `.net` file. `p/3` has a capacity, and `p!` is a reset arc.
fn sketch(net: &Net) -> String {
    let place = |place: &spelunk_petri::Place| {
        let capacity = place.capacity.map(|capacity| format!("/{capacity}")).unwrap_or_default();
        format!("{}={}{capacity}", place.id, place.initial)
    };
    let mut parts = vec![Vec::from_iter(net.places.iter().map(place)).join(" ")];
    for transition in net.transitions.iter() {
        let mut sides = [String::new(), String::new()];
        for (kind, arc) in transition.arcs() {
            let mark = match kind {
                ArcKind::Input | ArcKind::Output if arc.weight == 1 => String::new(),
                ArcKind::Input | ArcKind::Output => format!("*{}", arc.weight),
                ArcKind::Read => format!("?{}", arc.weight),
                ArcKind::Inhibitor => format!("?-{}", arc.weight),
                ArcKind::Reset => "!".into(),
            };
            sides[usize::from(kind == ArcKind::Output)] += &format!(" {}{mark}", net.places[arc.place].id);
        }
        parts.push(format!("{}:{} ->{}", transition.id, sides[0], sides[1]));
    }
    parts.join("; ")
}

fn file(content: &str) -> Reading {
    read(format!("<pnml>{content}</pnml>").as_bytes()).unwrap_or_else(|error| panic!("{error}"))
}

fn net(objects: &str) -> Net {
    file(&format!("<net id='n' type='any'>{objects}</net>")).net.plain().unwrap()
}

#[track_caller]
fn check(objects: &str, expected: &str) {
    assert_eq!(sketch(&net(objects)), expected);
}

#[track_caller]
fn refuse(objects: &str, part: &str) {
    let message = read(document(objects).as_bytes()).unwrap_err().to_string();
    assert!(message.contains(part), "expected: {part}\n   found: {message}");
}

const NODES: &str = "<place id='p'/><transition id='t'/>";

fn label(name: &str, value: &str) -> String {
    format!("<{name}><value>{value}</value></{name}>")
}

#[test]
fn markings_and_weights_are_found_outside_text() {
    for marking in ["<value>3</value>", "<value>Default,3</value>", "<value>Red,0,Default,3</value>", " 3 "] {
        check(&format!("<place id='p'><initialMarking>{marking}<graphics/></initialMarking></place>"), "p=3");
    }
    check("<place id='p' initialMarking='3' invariant='&lt; inf'/>", "p=3");
    check("<place id='p'><initialMarking><value/></initialMarking></place>", "p=0");
    check(&format!("{NODES}<arc source='p' target='t' weight='2' inscription='[0,inf)'/>"), "p=0; t: p*2 ->");
    check(
        &format!("{NODES}<outputArc source='t' target='p'>{}</outputArc>", label("inscription", "2")),
        "p=0; t: -> p*2",
    );
    check(&format!("{NODES}<arc source='p' target='t'><name><text>5</text></name></arc>"), "p=0; t: p ->");
    refuse("<place id='p' initialMarking='1'><initialMarking>2</initialMarking></place>", "given twice");
    for text in ["1,000", "Default,1,Red", "Default,1,Default,2", "#(P0)", "Default,-1"] {
        refuse(&format!("<place id='p'>{}</place>", label("initialMarking", text)), "expected a whole number");
    }
}

#[test]
fn special_arcs_have_many_spellings_and_either_direction() {
    for (ends, kind, expected) in [
        ("source='p' target='t'", "inhibitor", "p=0; t: p?-1 ->"),
        ("source='t' target='p'", "inhibitor", "p=0; t: p?-1 ->"),
        ("source='p' target='t'", "tapnInhibitor", "p=0; t: p?-1 ->"),
        ("source='t' target='p'", "reset", "p=0; t: p! ->"),
        ("source='p' target='t'", "test", "p=0; t: p?1 ->"),
        ("source='p' target='t'", "read", "p=0; t: p?1 ->"),
        ("source='t' target='p'", "biflow", "p=0; t: p -> p"),
    ] {
        check(&format!("{NODES}<arc {ends} type='{kind}'/>"), expected);
        check(&format!("{NODES}<arc {ends}><type value='{kind}'/></arc>"), expected);
        check(&format!("{NODES}<arc {ends}><type><text>{kind}</text></type></arc>"), expected);
        check(&format!("{NODES}<arc {ends}><arctype><text>{kind}</text></arctype></arc>"), expected);
    }
    check(&format!("{NODES}<inhibitorArc source='p' target='t' weight='2'/>"), "p=0; t: p?-2 ->");
    check(&format!("{NODES}<place id='q'/><transportArc source='p' transition='t' target='q'/>"), "p=0 q=0; t: p -> q");
    refuse(&format!("{NODES}<arc source='p' target='t' type='flush'/>"), r#"the arc type "flush" is not supported"#);
    refuse(&format!("{NODES}<inhibitorArc source='p' target='t' type='normal'/>"), "says otherwise");
    refuse(&format!("{NODES}<arc source='p' target='t' type='normal'><type value='reset'/></arc>"), "given twice");
}

#[test]
fn arcs_on_one_pair_merge_only_within_their_kind() {
    let arc = |(kind, weight)| format!("<arc source='p' target='t' type='{kind}' weight='{weight}'/>");
    let arcs = [("normal", 1), ("inhibitor", 7), ("normal", 2), ("inhibitor", 5), ("inhibitor", 6)].map(arc);
    check(&format!("{NODES}{}", arcs.concat()), "p=0; t: p*3 p?-5 ->");
}

#[test]
fn an_inhibitor_of_pipe_5_needs_an_empty_place() {
    let objects = format!(
        "<token id='Default'/><place id='p'>{}</place><transition id='t'/>
         <arc source='p' target='t'><type value='inhibitor'/>{}</arc>",
        label("initialMarking", "Default,1,Red,2"),
        label("inscription", "Default,4,Red,0")
    );
    check(&objects, "p(Default)=1 p(Red)=2; t: p(Default)?-4 ->");
    let reading = file(&format!("<net>{objects}</net>"));
    assert_eq!(reading.dialect, "PIPE 5");
    assert_eq!(sketch(&reading.net.plain().unwrap()), "p(Default)=1 p(Red)=2; t: p(Default)?-1 p(Red)?-1 ->");
}

#[test]
fn an_arc_of_pipe_is_tagged_only_if_it_says_so() {
    let arc = |tag| format!("{NODES}<arc source='p' target='t'>{}</arc>", label("tagged", tag));
    check(&arc(""), "p=0; t: p ->");
    check(&arc("false"), "p=0; t: p ->");
    refuse(&arc("true"), "it follows one token among others");
}

#[test]
fn classes_of_tokens_stay_apart() {
    let place = |more: &str| format!("<place id='p'>{}{more}</place>", label("initialMarking", "A,1,B,2"));
    let arc = format!("<transition id='t'/><arc source='p' target='t'>{}</arc>", label("inscription", "B,1,A,0"));
    check(&format!("{}{arc}", place("")), "p(A)=1 p(B)=2; t: p(B) ->");
    refuse(&place(&label("capacity", "5")), "a capacity is not supported: the place holds tokens of several classes");
    refuse(&format!("<token id='B' enabled='false'/>{}", place("")), "disabled");
    refuse(&format!("<place id='p(B)'/>{}", place("")), "the id is already used");
}

#[test]
fn immediate_transitions_go_first_and_then_high_priorities() {
    let firing = |levels: &[(bool, u32)]| {
        let transition = |(id, &(timed, priority)): (usize, &(bool, u32))| {
            let labels = label("timed", &timed.to_string()) + &label("priority", &priority.to_string());
            format!("<transition id='t{id}'>{labels}</transition>")
        };
        let net = net(&levels.iter().enumerate().map(transition).collect::<String>());
        Vec::from_iter(random::successors(&net, &Vec::new()).iter().map(|(transition, _)| transition.index()))
    };
    assert_eq!(firing(&[(true, 9), (false, 1), (false, 1)]), [1, 2]);
    assert_eq!(firing(&[(false, 2), (false, 10), (true, 1)]), [1]);
    assert_eq!(firing(&[(true, 1), (true, 5)]), [0, 1]);
    refuse("<transition id='t'><priority><text>1</text></priority></transition>", "editors differ");
    refuse("<transition id='t' priority='2'/>", r#"the attribute priority="2" is not supported"#);
}

#[test]
fn pipe_5_is_known_even_after_its_arcs() {
    let arc = format!("<arc source='p' target='t'><type value='inhibitor'/>{}</arc>", label("inscription", "3"));
    let reading = file(&format!("<net><place id='p'/><transition id='t'/>{arc}<token id='Default'/></net>"));
    assert_eq!(sketch(&reading.net.plain().unwrap()), "p=0; t: p?-1 ->");
}

#[test]
fn a_value_that_another_overrules_is_a_warning() {
    let warnings = |objects: &str| crate::accepted(objects).warnings.len();
    let dot = "<structure><dotconstant/></structure>";
    assert_eq!(
        warnings(&format!("<place id='p' initialMarking='2'><hlinitialMarking>{dot}</hlinitialMarking></place>")),
        1
    );
    let nodes = "<place id='p'/><transition id='t'/>";
    let arc = format!("<arc source='p' target='t' weight='2'><hlinscription>{dot}</hlinscription></arc>");
    assert_eq!(warnings(&format!("{nodes}{arc}")), 1);
    let page = "<page id='t'><net><place id='p' initialMarking='1'/></net></page>";
    assert_eq!(warnings(&format!("{nodes}<arc source='p' target='t'/>{page}")), 1);
}

#[test]
fn no_part_of_a_term_is_dropped() {
    let guard = |term| format!("<transition id='t'><condition><structure>{term}</structure></condition></transition>");
    refuse(&guard("<text>x = y</text>"), "a term is never read from its <text>");
    refuse(&guard("<booleanconstant value='true'><subterm><not/></subterm></booleanconstant>"), "takes no operand");
}

#[test]
fn a_capacity_of_zero_is_none_only_for_pipe() {
    check(&format!("<place id='p'>{}</place>", label("capacity", "0")), "p=0");
    check(&format!("<place id='p'>{}</place>", label("capacity", "2")), "p=0/2");
    check("<place id='p'><capacity>10</capacity></place>", "p=0/10");
    refuse("<place id='p'><capacity>0</capacity></place>", "at least 1");
    refuse(
        "<place id='p' initialMarking='3'><capacity>2</capacity></place>",
        r#"line 2: place "p": it starts with more"#,
    );
}

#[test]
fn a_subprocess_replaces_its_transition() {
    let step = |id: &str, from: &str, to: &str| {
        format!(
            "<transition id='{id}'/><arc id='a1' source='{from}' target='{id}'/><arc id='a2' source='{id}' target='{to}'/>"
        )
    };
    let page = |id: &str, content: &str| format!("<page id='{id}'><net><place id='i'/>{content}</net></page>");
    let top = format!("<place id='i' initialMarking='1'/><place id='o'/><place id='z'/>{}", step("s", "i", "o"));
    let inner = page("deep", &format!("<place id='m'/>{}", step("x", "i", "m")));
    let outer =
        page("s", &format!("<place id='o'/><place id='m'/>{}{}{inner}", step("deep", "i", "m"), step("y", "m", "o")));
    check(&format!("{top}{outer}"), "i=1 o=0 z=0 m=0; y: m -> o; x: i -> m");
    check(&format!("{top}{}", page("s", "<place id='o'/>")), "i=1 o=0 z=0; s: i -> o");
    refuse(&format!("{top}{}", page("s", "<place id='z'/>")), r#"it declares the place "z" again"#);
    refuse(&format!("{top}{}", page("gone", "")), "the transition that this subprocess stands for is missing");
}

#[test]
fn active_components_are_one_system() {
    let component = |name: &str, active: bool| {
        format!(
            "<net id='{name}' active='{active}'><place id='p' initialMarking='k'/><place id='lock' initialMarking='0'/>
               <transition id='t' priority='1' timed='true' urgent='true'/><transition id='sync'/>
               <arc source='p' target='t' type='timed'/><arc source='lock' target='t' type='transport' inscription='[0,inf):1'/>
               <arc source='sync' target='p' type='normal' inscription='1'/></net>"
        )
    };
    let shared = "<constant name='k' value='2'/><shared-place name='lock' initialMarking='1'/>
        <shared-transition name='sync'/><shared-transition name='unused'/>";
    let reading = file(&format!("{shared}{}{}{}", component("A", true), component("B", false), component("C", true)));
    assert_eq!((reading.dialect, reading.warnings.len()), ("TAPAAL", 0));
    let expected = "lock=1 A.p=2 C.p=2; A.t: lock A.p ->; sync: -> A.p C.p; C.t: lock C.p ->";
    assert_eq!(sketch(&reading.net.plain().unwrap()), expected);
    let alone = file(&format!("{shared}{}", component("A", true))).net.plain().unwrap();
    assert_eq!(sketch(&alone), "lock=1 p=2; t: lock p ->; sync: -> p");
}

#[test]
fn a_final_marking_adds_neither_places_nor_tokens() {
    let marking =
        |id: &str, tokens: u32| format!("<marking><place idref='{id}'><text>{tokens}</text></place></marking>");
    let finals = |markings: &str| format!("<finalmarkings>{markings}</finalmarkings><place id='p'/>");
    let read = net(&finals(&(marking("p", 2) + &marking("p", 0))));
    assert_eq!((&*sketch(&read), read.finals), ("p=0", vec![vec![(Id::new(0), 2)]]));
    assert_eq!(net("<place id='p'><finalMarking><text>1</text></finalMarking></place>").finals, [[(Id::new(0), 1)]]);
    refuse(&finals(&marking("q", 1)), r#"line 2: no place has the id "q""#);
}

#[test]
fn time_data_and_foreign_rules_are_refused_by_name() {
    for (objects, name) in [
        ("<transition id='u' guard='(x &gt; 1)'/>", r#"the attribute guard="(x > 1)""#),
        ("<transition id='u'><writeVariable>x</writeVariable></transition>", "<writeVariable>"),
        ("<transition id='u'><delay><interval/></delay></transition>", "<delay>"),
        ("<transition id='u'><type><text>XOR</text></type></transition>", r#"<type> "XOR""#),
        ("<place id='q' invariant='&lt;= 5'/>", r#"the attribute invariant="<= 5""#),
        ("<arc source='p' target='t' inscription='[1,inf)'/>", r#"the attribute inscription="[1,inf)""#),
        ("<arc source='p' target='t'><inscription><inhibitor/></inscription></arc>", "<inhibitor>"),
        ("<place id='q'><initialMarking><multiset/></initialMarking></place>", "<multiset>"),
    ] {
        refuse(&format!("{NODES}{objects}"), &format!("{name} is not supported"));
    }
    assert_refused("<pnml><net type='RefNet'/></pnml>", "line 1: a net from Renew is not supported");
    assert_refused("<definitions><process/></definitions>", "line 1: this is not PNML");
}

#[test]
fn colours_are_found_by_content_and_drop_nothing() {
    let place = "<place id='p'><type><structure><dot/></structure></type></place><transition id='t'/>";
    assert!(file(&format!("<net type='ptnet'>{place}</net>")).net.coloured().is_some());
    assert!(file(&format!("<net type='symmetricnet'>{NODES}</net>")).net.plain().is_some());
    refuse(&format!("{place}<arc source='p' target='t' type='inhibitor'/>"), "only nets without colours");
    refuse(
        &format!("{place}<transition id='u'>{}</transition>", label("timed", "true")),
        "a priority is not supported",
    );
}

#[test]
fn a_weight_may_be_empty_or_zero_or_given_twice_alike() {
    let arc = |content: &str| format!("{NODES}<arc source='p' target='t'><inscription>{content}</inscription></arc>");
    for empty in ["", "<text/>", "<value> </value>"] {
        check(&arc(empty), "p=0; t: p ->");
    }
    check(&arc("<value>2</value><text>2</text>"), "p=0; t: p*2 ->");
    check(&arc("<value/><text>2</text>"), "p=0; t: p*2 ->");
    check(&arc("<text>0</text>"), "p=0; t: ->");
    check(&arc("<value>Default,0,Red,0</value>"), "p=0; t: ->");
    check(&format!("{NODES}<arc source='p' target='t' type='read' weight='0'/>"), "p=0; t: ->");
    check("<place id='p'><initialMarking><text/></initialMarking></place>", "p=0");
    refuse(&arc("<value>2</value><text>3</text>"), "given twice");
    refuse(&format!("{NODES}<arc source='q' target='t' weight='0'/>"), "no place or transition has the id");
    refuse(&format!("{NODES}<arc source='p' target='t' type='inhibitor' weight='0'/>"), "editors differ");
}

#[test]
fn an_inhibitor_of_pipe_4_without_a_weight_needs_an_empty_place() {
    let objects = |marking, weight| {
        let (marking, weight) = (label("initialMarking", marking), label("inscription", weight));
        format!(
            "<place id='p'>{marking}</place><transition id='t'/><arc source='p' target='t' type='inhibitor'>{weight}</arc>"
        )
    };
    check(&objects("Black,1", ""), "p=1; t: p?-1 ->");
    check(&objects("Black,1", "Black,0"), "p=1; t: p?-1 ->");
    check(&objects("A,1,B,2", ""), "p(A)=1 p(B)=2; t: p(A)?-1 p(B)?-1 ->");
}

#[test]
fn an_unknown_word_is_skipped_only_if_it_is_plainly_harmless() {
    let transition = |content| format!("<transition id='t'>{content}</transition>");
    for (content, name) in [
        ("<placeHolder/>", "<placeHolder>"),
        ("<tagged><value>false</value></tagged>", "<tagged>"),
        ("<comment id='c'><text><value>a note</value></text></comment>", "<comment>"),
        ("<labelPosition x='1' y='2'/>", "<labelPosition>"),
    ] {
        let reading = crate::accepted(&transition(content));
        assert_eq!(reading.ignored, [name]);
        assert_eq!(sketch(&reading.net.plain().unwrap()), "; t: ->");
    }
    check("<place id='p' font-size='9' selected='false'/>", "p=0");
    for content in [
        "<tagged>true</tagged>",
        "<servers n='2'/>",
        "<isImmediate/>",
        "<enabled>false</enabled>",
        "<guardComment>x</guardComment>",
        "<layout><place id='q'/></layout>",
        "<more><inhibitor/></more>",
    ] {
        refuse(&transition(content), "is not supported");
    }
    refuse("<place id='p' size='2'/>", "is not supported");
}

fn section(tool: &str, content: &str) -> String {
    format!("<toolspecific tool='{tool}'>{content}</toolspecific>")
}

#[test]
fn a_weight_in_the_section_of_petri_net_counts() {
    let arc =
        |more| format!("{NODES}<arc source='p' target='t'>{}{more}</arc>", section("Petri.NET", "<weight>2</weight>"));
    check(&arc(""), "p=0; t: p*2 ->");
    check(&arc("<inscription>2</inscription>"), "p=0; t: p*2 ->");
    refuse(&arc("<inscription>3</inscription>"), "given twice");
}

#[test]
fn a_section_that_seems_to_change_behaviour_is_refused() {
    let arc = |content| format!("{NODES}<arc source='p' target='t'>{}</arc>", section("Other", content));
    for (neutral, telling) in [
        ("<weight>1</weight>", "<weight>2</weight>"),
        ("<Priority value='0'/>", "<Priority value='2'/>"),
        ("<property key='guard'>true</property>", "<property key='guard'>x</property>"),
        ("<inhibitor>false</inhibitor>", "<inhibitor/>"),
        ("<kind>normal</kind>", "<kind>Reset</kind>"),
    ] {
        check(&arc(neutral), "p=0; t: p ->");
        refuse(&arc(telling), r#"in the <toolspecific> of "Other" is not supported"#);
    }
    refuse("<place id='p'><toolspecific tool='Other' capacity='2'/></place>", "seems to change the behaviour");
}

#[test]
fn the_transitions_of_a_stochastic_net_are_ranked() {
    let transition = |id: usize, (distribution, priority, weight): (&str, u32, f64)| {
        let properties = format!(
            "<property key='distributionType'>{distribution}</property>
             <property key='priority'>{priority}</property><property key='weight'>{weight}</property>"
        );
        format!("<transition id='t{id}'>{}</transition>", section("StochasticPetriNet", &properties))
    };
    let firing = |all: [(&str, u32, f64); 3]| {
        let net = net(&String::from_iter((0..3).map(|id| transition(id, all[id]))));
        Vec::from_iter(random::successors(&net, &Vec::new()).iter().map(|(transition, _)| transition.index()))
    };
    assert_eq!(firing([("EXPONENTIAL", 0, 1.0), ("IMMEDIATE", 0, 0.5), ("IMMEDIATE", 0, 2.0)]), [1, 2]);
    assert_eq!(firing([("NORMAL", 0, 1.0), ("IMMEDIATE", 1, 1.0), ("IMMEDIATE", 2, 1.0)]), [2]);
    assert_eq!(firing([("NORMAL", 0, 1.0), ("EXPONENTIAL", 0, 1.0), ("EXPONENTIAL", 0, 1.0)]), [0, 1, 2]);
    refuse(&transition(0, ("DETERMINISTIC", 0, 1.0)), "nets with time");
    refuse(&transition(0, ("IMMEDIATE", 1, 0.0)), "never chosen");
    refuse(&format!("{NODES}{}", transition(0, ("EXPONENTIAL", 0, 1.0))), "the distribution that ranks");
}

#[test]
fn what_restricts_firing_and_is_not_read_is_refused() {
    let transition = |content: &str| format!("<transition id='t'>{content}</transition>");
    let emitter = transition(&section("Yasper", "<emitor><text>true</text></emitor>"));
    let sensitive = section("Yasper", "<tokenCaseSensitive><text>true</text></tokenCaseSensitive>");
    for harmless in [section("WoPeD", "<time>5</time>"), label("player", "1"), label("rate", "2.5")] {
        check(&transition(&harmless), "; t: ->");
    }
    check(&format!("<definition name='r' expression='2'/>{}", transition(&label("rate", "r"))), "; t: ->");
    check(&emitter, "; t: ->");
    check(&format!("<place id='p'>{sensitive}</place>"), "p=0");
    refuse(&format!("<place id='p'>{sensitive}</place>{emitter}"), "different cases would mix");
    refuse(&transition(&label("rate", "0.0")), "a rate must be a positive number");
    refuse(&transition(&label("rate", "#(P0)")), "a rate must be a positive number");
    refuse(&transition("<send idref='port'/>"), "<send> is not supported: the net is open");
}

#[test]
fn the_editor_is_named() {
    for (content, dialect) in [
        ("<net id='n'/>", "standard"),
        ("<!-- Written by GreatSPN Editor. --><net/>", "GreatSPN"),
        ("<net id='LoLA_Ausgabe'/>", "LoLA"),
        ("<net id='n-1A-2B-0'/>", "Tina"),
        ("<net><toolspecific tool='WoPeD'/></net>", "WoPeD"),
        ("<net type='http://www.yasper.org/specs/epnml-1.1'/>", "Yasper"),
        ("<net><toolspecific tool='Petri.NET'/></net>", "Petri.NET"),
        ("<module><net/></module>", "ProM or pm4py"),
        ("<net type='P/T net'><token id='Default'/></net>", "PIPE"),
    ] {
        assert_eq!(file(content).dialect, dialect);
    }
}

#[test]
fn the_habits_of_the_contest_change_nothing() {
    check(
        r#"<arc id ="a" source ="t.1" target ="p-1" type="normal"><inscription><graphics/><text>65535</text></inscription></arc>
           <!-- <place id="gone"/> --><transition id="t.1"/><place id="p-1"><name><text>other</text></name></place>
           <place id="alone"><initialMarking><graphics/><text>4000000000</text></initialMarking></place>
           <place id="zero"><initialMarking><text>0</text></initialMarking></place>"#,
        "p-1=0 alone=4000000000 zero=0; t.1: -> p-1*65535",
    );
}
