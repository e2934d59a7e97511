"""The predicates that an export defines for what Prolog does otherwise, or not at all."""

import re
from collections.abc import Iterable

from conceptlearn.core.prolog_syntax import spell_term
from conceptlearn.core.reachability import reachable_from
from conceptlearn.core.vocabulary import Vocabulary

_NAME = re.compile(r"conceptlearn_[a-z]+")
_ORDERS = "conceptlearn_orders"
_DEFINITIONS = r"""
% As is/2, but 3 and 3.0 are one number.
conceptlearn_is(Value, Expression) :-
    N is Expression,
    ( nonvar(Value) -> number(Value), Value =:= N ; N =:= truncate(N) -> Value is truncate(N) ; Value = N ).

% As mod/2, but for floats too.
conceptlearn_mod(Left, Right, Rest) :-
    A is rational(Left), B is rational(Right), R is A - B * floor(A rdiv B),
    ( integer(R) -> Rest = R ; Rest is float(R) ).

% Two numbers as they are, or two ISO dates in seconds.
conceptlearn_amounts(Left, Right, A, B) :-
    (   number(Left)
    ->  number(Right), A = Left, B = Right
    ;   conceptlearn_seconds(Left, A), conceptlearn_seconds(Right, B)
    ).

% An ISO date in seconds since 1970.
conceptlearn_seconds(Date, Seconds) :-
    atom(Date),
    atom_codes(Date, Codes),
    findall(S, (lists:member(C, Codes), ( between(48, 57, C) -> S = 48 ; S = C )), Shape),
    (   lists:append(`0000-00-00T00:00:00.0`, Fraction, Shape)
    ->  forall(lists:member(F, Fraction), F =:= 48), Rest = 'Z'
    ;   memberchk(Shape-Rest, [`0000-00-00`-'T00:00:00Z', `0000-00-00T00:00`-':00Z', `0000-00-00T00:00:00`-'Z'])
    ),
    atom_concat(Date, Rest, Whole),
    parse_time(Whole, iso_8601, Seconds),
    % parse_time/3 takes the 30th of February for a day in March.
    stamp_date_time(Seconds, Moment, 'UTC'),
    format_time(atom(Same), '-%m-%dT%H:%M:%S', Moment),
    sub_atom(Whole, 4, _, _, Same).

% Two amounts, or the places of two values in a declared order.
conceptlearn_ranks(Left, Right, A, B) :-
    (   conceptlearn_amounts(Left, Right, A, B)
    ->  true
    ;   conceptlearn_plain([Left, Right], [L, R]), conceptlearn_orders(Orders),
        once((lists:member(Order, Orders), lists:nth0(A, Order, L), lists:nth0(B, Order, R)))
    ).

% The terms, with 3 for 3.0.
conceptlearn_plain(Terms, Plain) :-
    findall(P, (lists:member(T, Terms), ( float(T) -> conceptlearn_is(P, T) ; P = T )), Plain).

% As =/2, but 3 and 3.0 are one number.
conceptlearn_same(Left, Right) :-
    ( Left = Right -> true ; number(Left), number(Right), Left =:= Right ).

% A value is a result: it is made so, or it is the same number or instant.
conceptlearn_equal(Value, Result) :-
    ( Value = Result -> true ; conceptlearn_amounts(Value, Result, A, B), A =:= B ).

% A sum, a difference or (for abs) a distance, of numbers or of dates. Dates count in days.
conceptlearn_result(Left, Sign, Right, Result) :-
    (   number(Left), number(Right)
    ->  ( Sign == (+) -> N = Left + Right ; Sign == (-) -> N = Left - Right ; N = abs(Left - Right) ),
        conceptlearn_is(Result, N)
    ;   number(Right)
    ->  ( Sign == (+) -> Days = Right ; Sign == (-), Days is -Right ), conceptlearn_later(Left, Days, Result)
    ;   number(Left)
    ->  Sign == (+), conceptlearn_later(Right, Left, Result)
    ;   Sign \== (+), conceptlearn_amounts(Left, Right, A, B),
        L is A / 86400.0, R is B / 86400.0, conceptlearn_result(L, Sign, R, Result)
    ).

% The date so many days later, within the years 1 to 9999.
conceptlearn_later(Date, Days, Later) :-
    conceptlearn_seconds(Date, Start),
    Micro is round(rational(Start) * 1000000) + round(rational(Days) * 86400000000),
    Seconds is Micro div 1000000, Fraction is Micro mod 1000000,
    between(-62135596800, 253402300799, Seconds),
    stamp_date_time(Seconds, Moment, 'UTC'), arg(1, Moment, Year),
    ( Micro mod 86400000000 =:= 0 -> Form = '-%m-%d' ; Form = '-%m-%dT%H:%M:%S' ),
    format_time(atom(Rest), Form, Moment),
    ( Fraction =:= 0 -> End = '' ; format(atom(End), '.~`0t~d~7|', [Fraction]) ),
    format(atom(Later), '~`0t~d~4|~w~w', [Year, Rest, End]).

% The first of each distinct match, which is a list.
conceptlearn_values(Matches, Values) :-
    findall(Plain, (lists:member(Match, Matches), conceptlearn_plain(Match, Plain)), All),
    sort(All, Distinct),
    findall(Value, lists:member([Value|_], Distinct), Values).

% How many distinct matches there are.
conceptlearn_count(Matches, Count) :-
    conceptlearn_values(Matches, Values), length(Values, Count).

% The sum of the matches' values, exact in decimal.
conceptlearn_sum(Matches, Sum) :-
    conceptlearn_values(Matches, Values), conceptlearn_share(Values, 1, Sum).

% The mean of the matches' values, exact in decimal.
conceptlearn_mean(Matches, Mean) :-
    conceptlearn_values(Matches, Values), length(Values, Count), Count > 0, conceptlearn_share(Values, Count, Mean).

% The total of some numbers, divided by a count. Each is taken as it is written, so that 0.1 is one tenth.
conceptlearn_share(Values, Count, Share) :-
    forall(lists:member(V, Values), number(V)),
    findall(D, (
        lists:member(V, Values),
        once((between(0, 400, Places), D is round(rational(V) * 10^Places) rdiv 10^Places, float(D) =:= float(V)))
    ), Decimals),
    lists:sum_list(Decimals, Total), Exact is Total rdiv Count,
    ( integer(Exact) -> Share = Exact ; Share is float(Exact) ).

% The least of the matches' values.
conceptlearn_least(Matches, Least) :-
    conceptlearn_sorted(Matches, [_-Least|_]).

% The greatest of the matches' values.
conceptlearn_greatest(Matches, Greatest) :-
    conceptlearn_sorted(Matches, Sorted), lists:last(Sorted, _-Greatest).

% Those of the matches' values that have an order, each after its rank. It fails unless they share one scale.
conceptlearn_sorted(Matches, Sorted) :-
    conceptlearn_values(Matches, All),
    findall(V, (lists:member(V, All), conceptlearn_ranks(V, V, _, _)), [First|Others]),
    (   forall(lists:member(V, [First|Others]), conceptlearn_amounts(First, V, _, _))
    ->  findall(Rank-V, (lists:member(V, [First|Others]), conceptlearn_amounts(V, V, Rank, _)), Ranked)
    ;   conceptlearn_orders(Orders), lists:member(Order, Orders), lists:subset([First|Others], Order)
    ->  findall(Rank-V, (lists:member(V, [First|Others]), lists:nth0(Rank, Order, V)), Ranked)
    ),
    keysort(Ranked, Sorted).
"""
_TEXTS = {_NAME.findall(text)[0]: text for text in _DEFINITIONS.strip().split("\n\n")}
HELPERS = frozenset({*_TEXTS, _ORDERS})


def helper_texts(called: Iterable[str], vocabulary: Vocabulary) -> list[str]:
    """The definitions of these helpers, and of those that they call."""
    orders = ", ".join(f"[{', '.join(map(spell_term, order))}]" for order in vocabulary.orders)
    texts = {**_TEXTS, _ORDERS: f"% The declared orders, each from least to greatest.\n{_ORDERS}([{orders}])."}
    needed = reachable_from(called, {name: _NAME.findall(text) for name, text in _TEXTS.items()})
    return [texts[name] for name in sorted(needed)]
