% Programs whose answers depend on the order of goals. The tests ask for every t/2, and for each
% other predicate in every mode, and compare the answers with those of SWI-Prolog.
:- style_check(-singleton), style_check(-no_effect), style_check(-discontiguous).
:- use_module(library(clpfd)).
:- dynamic absent/1.

score(s1, 95). score(s2, 75). score(s3, 50). score(s4, 75).
edge(a, b). edge(a, c). edge(b, d). edge(c, d). edge(a, b).
thing(1). thing(2.5). thing(a). thing(f(x)). thing([]). thing([a]). thing("s").

grade(S, a) :- score(S, X), X >= 90, !.
grade(S, b) :- score(S, X), X >= 70, !.
grade(_, c).
passes(S, G) :- score(S, _), grade(S, G), G \== c.
fails(S) :- grade(S, c).
first_edge(X, Y) :- edge(X, Y), !.
no_edge(X) :- \+ edge(X, _).
leaf(X) :- edge(_, X), \+ edge(X, _).
differ(X, Y) :- X \= Y, edge(X, Y).
same(X, Y) :- X == Y, edge(X, _).
kind(X, K) :- ( edge(X, _) -> K = inner ; K = outer ).
soft(X, Y) :- ( edge(X, Y) *-> true ; X = d, Y = d ).
bracketed(X, Y) :- edge(X, _), ( edge(X, Y), ! ; Y = a ).
twice(X, Y) :- edge(X, _), !, edge(_, Y), Y \= b, !.
local(X) :- ( edge(X, _), ! -> true ; fail ) ; X = d.
called(X) :- call((edge(X, _), !)) ; X = c.
before(a, a).
before(X, Y) :- edge(X, Y), Y = d, !.
before(b, c).
two_steps(X, Z) :- edge(X, Y), edge(Y, Z).
two_steps(d, d).
wins(X) :- edge(X, Y), \+ wins(Y).
unbound(X, Y) :- var(X), X = a, Y = b.
unbound(X, Y) :- nonvar(Y), edge(X, Y).
:- table path/2.
path(X, Y) :- path(X, Z), edge(Z, Y), Y @> a.
path(X, Y) :- edge(X, Y).

any(a, _).
larger(X, Y, X) :- X >= Y, !.
larger(_, Y, Y).
factorial(0, 1) :- !.
factorial(N, F) :- M is N - 1, factorial(M, G), F is N * G.
count(G, N) :- findall(x, G, L), length(L, N).
add(X, Y, Z) :- Z is X + Y.
big(X) :- X > 1.
by_size(O, A, B) :- atom_length(A, M), atom_length(B, N), compare(O, M, N).
greeting --> [hello], who.
who --> [world].
who --> [X], { edge(X, d) }, !.
digits([D|T]) --> [D], { code_type(D, digit) }, digits(T).
digits([]) --> [].

t(cuts, [A, B, C]) :- larger(3, 1, A), findall(x, larger(3, 1, 1), B), factorial(25, C).
t(repeats, [A, B]) :- findall(X-Y, edge(X, Y), A), findall(X-Y, two_steps(X, Y), B).
t(order, L) :- findall(X-Y, before(X, Y), L).
t(variable_goal, [A, B]) :- count(leaf(_), A), count(absent(_), B).
t(tabled, L) :- setof(Y, path(a, Y), L).
t(open_answer, L) :- findall(x, (any(a, Y), Y \= b), L).
t(types, T-L) :- member(T, [atom, number, integer, float, atomic, compound, callable, is_list, string, var, ground]),
    findall(X, (thing(X), call(T, X)), L).
t(msort, L) :- findall(X, thing(X), M), msort([g(a, b), 'B', 0|M], L).
t(sort, [A, B, C]) :- sort([c, a, b, a], A), sort(0, @>=, [1, 3, 2, 3], B), sort(2, @<, [f(a, 2), f(b, 1), f(c, 2)], C).
t(keysort, [L, G]) :- keysort([b-1, a-2, b-0], L), group_pairs_by_key(L, G).
t(predsort, L) :- predsort(by_size, [ccc, a, bb, dd, e, ffff], L).
t(bagof, X-L) :- bagof(Y, edge(X, Y), L).
t(setof, [L, M]) :- setof(X, Y^edge(X, Y), L), findall(Y-S, setof(X, score(X, Y), S), M).
t(empty, [A, B]) :- findall(L, bagof(X, absent(X), L), A), findall(M, aggregate_all(max(X), absent(X), M), B).
t(aggregate_all, R) :- member(K, [count, sum(X), max(X), min(X), bag(X), set(X), max(X, S), min(X, S), sum(X * 2)]),
    aggregate_all(K, score(S, X), R).
t(aggregate, X-N) :- aggregate(count, Y^edge(X, Y), N).
t(forall, X) :- score(X, S), forall(score(_, T), T =< S).
t(limit, L) :- findall(X, limit(3, between(1, inf, X)), L).
t(between, X) :- between(1, 3, X) ; between(3, 1, X) ; X = 7, between(1, 9, X).
t(append, L) :- findall(X-Y, append(X, Y, [1, 2]), L) ; append([1], [2], L) ; append(_, [L], [1, 2, 3]).
t(append_more, L) :- append([[1], [], [2]], L) ; append(L, [3], [1, 3]) ; once(append([a|L], [c], [a, b|_])).
t(member, L) :- once(member(a, L)), L = [_] ; memberchk(k-L, [j-1, k-2, k-3]) ; member(L, a).
t(length, N) :- length([a, b], N) ; length(N, 2), N = [a, b] ; length(L, N), N >= 2, !.
t(nth, R) :- nth0(1, [a, b], R) ; nth1(R, [a, b, a], a) ; nth1(3, [a], R) ; nth0(I, [a, b], E, T), R = [I, E, T].
t(insert, L) :- select(x, L, [a, b]) ; nth1(2, L, x, [a, b]) ; select(a, [a, b, a], z, L) ; selectchk(a, [a, b, a], L).
t(lists, [A, B, C, D, E]) :- last([1, 2], A), reverse([1, 2], B), flatten([1, [2, [3]], []], C), numlist(1, 3, D),
    list_to_set([b, a, b], E).
t(sums, [A, B, C, D, E]) :- sum_list([1, 2.5], A), max_list([1, 3], B), min_list([4, 3], C), sumlist([], D),
    max_member(E, [a, 1, f(x)]).
t(sets, [A, B, C, D]) :- subtract([a, b, c], [b], A), intersection([a, b], [b, c], B), union([a, b], [b, c], C),
    delete([f(1), g, f(2)], f(_), D), subset([a], [b, a]), is_set([a, b]), \+ is_set([a, a]).
t(ordsets, [A, B, C]) :- ord_union([a, c], [b, c], A), ord_subtract([a, b], [b], B), list_to_ord_set([b, a], C).
t(permutation, L) :- findall(P, permutation([1, 2, 3], P), L) ; findall(X-Y, nextto(X, Y, [1, 2, 3]), L).
t(pairs, [P, K, V, C]) :- pairs_keys_values(P, [a, b], [1, 2]), pairs_keys(P, K), pairs_values(P, V), clumped([a, a, b], C).
t(apply, [A, B, C, D, E]) :- maplist(add(1), [1, 2], A), foldl(add, [1, 2], 0, B), include(big, [1, 2], C),
    exclude(big, [1, 2], D), partition(big, [1, 2, 3], E, _).
t(maplist, L) :- length(L, 2), maplist(edge(a), L).
t(lambda, [A, B]) :- N = 2, maplist({N}/[X, Y]>>(Y is X * N), [1, 2], A), foldl([X, S, T]>>(T is S + X), A, 0, B).
t(terms, [A, B, C, D, E]) :- functor(f(x, y), A, B), f(x) =.. C, D =.. [g, 1], arg(2, f(x, y), E), functor(T, h, 1), T = h(_).
t(copy, N) :- copy_term(f(X, X, Y), f(1, N, _)), var(X), f(X, Y) =@= f(Y, X), f(X, X) \=@= f(X, Y).
t(compare, O) :- member(A-B, [1-2, b-a, f(a)-f(a), 1-a, g(a)-f(a, b)]), compare(P, A, B), O = A-P.
t(arithmetic, E-X) :- member(E, [7 / 2, 6 / 2, -7 // 2, -7 mod 2, -7 rem 2, -7 div 2, 2 ** 3, 2 ** -1, 2 ^ 70, sqrt(16),
    abs(-2), sign(-3), min(1, 2), max(1, 2.5), round(-2.5), integer(2.5), truncate(-2.5), ceiling(2.1), floor(-2.1),
    exp(0), log(1), gcd(12, 18), 1 << 4, 5 /\ 3, 5 \/ 3, 5 xor 3, \ 5, pi, float_integer_part(2.5), cos(0)]), X is E.
t(expression, X) :- E = 1 + 2, E > 2, X is E * 2.
t(succ, [A, B, C]) :- succ(A, 4), succ(4, B), plus(2, C, 5), \+ succ(_, 0).
t(constraints, [A, B]) :- once(A #= 3 + 1), 5 #= 7 - B, A #> B, dif(A, B).
t(atoms, [A, B, C, D, E, F]) :- atom_length(abc, A), atom_chars(ab, B), atom_codes(C, [97]), upcase_atom(ab, D),
    atom_number('12', E), \+ atom_number(x, _), char_code(F, 98).
t(concat, L) :- atom_concat(a, 1, L) ; findall(X+Y, atom_concat(X, Y, ab), L) ; atom_concat(d, L, d12).
t(sub_atom, L) :- findall(B, sub_atom(abab, B, _, _, ab), L) ; sub_atom(hello, 1, 3, _, L) ; sub_atom(hello, _, 2, 0, L).
t(joining, L) :- atomic_list_concat([a, 1, "s"], L) ; atomic_list_concat([a, b], '-', L) ; atomic_list_concat(L, ',', 'a,,1').
t(strings, L) :- string_concat("a", b, L) ; string_length("abc", L) ; atom_string(L, "x") ; string_chars("ab", L)
    ; number_codes(L, `42`) ; name(L, `42`) ; string_upper("a", L) ; number_string(L, "4").
t(split, L) :- split_string("a, b,,c", ",", " ", L) ; split_string(" a  b ", " ", " ", L) ; split_string("/a//", "/", "", L)
    ; split_string("  a b ", "", " ", L) ; split_string("//a//b//", "/", "/", L).
t(catch, R) :- catch(X is a + 1, error(type_error(R, _), _), true) ; catch(1 / 0 > 1, _, R = zero)
    ; catch((member(R, [1, 2]), R > 1, throw(out(R))), out(R), true) ; catch(findall(x, throw(in), _), R, true).
t(catch_ends, R) :- catch((catch(member(X, [1, 2]), _, R = inner), throw(late)), late, R = outer).
t(ignore, X) :- ignore(absent(X)), X = 1 ; ignore(edge(X, d)).
t(grammar, L) :- phrase(greeting, L) ; phrase(digits(L), `12a`, _).
t(digits, [137 438 953 472, 1_000, 0x1_F]).
