"""The names of SWI-Prolog's own predicates."""

from conceptlearn.core.bias import Signature

_RESERVED = r"""
!/0 *->/2 ,/2 -->/2 ->/2 ./2 :-/1 :-/2 :/2 ;/2 </2 =../2 =/2 =:=/2 =</2 ==/2 =>/2 =\=/2 >/2 >=/2 ?-/1 @</2 @=</2
@>/2 @>=/2 [|]/2 \+/1 \=/2 \==/2 abolish/1 acyclic_term/1 arg/3 asserta/1 assertz/1 at_end_of_stream/0
at_end_of_stream/1 atom/1 atom_chars/2 atom_codes/2 atom_concat/3 atom_length/2 atomic/1 bagof/3 call/1 call/2
call/3 call/4 call/5 call/6 call/7 call/8 callable/1 catch/3 char_code/2 char_conversion/2 clause/2 close/1 close/2
compare/3 compound/1 copy_term/2 current_char_conversion/2 current_input/1 current_op/3 current_output/1
current_predicate/1 current_prolog_flag/2 discontiguous/1 dynamic/1 end_of_file/0 exception/3 fail/0 false/0
file_search_path/2 findall/3 float/1 flush_output/0 flush_output/1 functor/3 get_byte/1 get_byte/2 get_char/1
get_char/2 get_code/1 get_code/2 goal_expansion/2 goal_expansion/4 ground/1 halt/0 halt/1 initialization/1 integer/1
is/2 keysort/2 length/2 library_directory/1 message_hook/3 message_queue_create/2 message_queue_destroy/1
message_queue_property/2 multifile/1 mutex_create/2 mutex_destroy/1 mutex_lock/1 mutex_property/2 mutex_trylock/1
mutex_unlock/1 nl/0 nl/1 nonvar/1 number/1 number_chars/2 number_codes/2 numbervars/3 once/1 op/3 open/3 open/4
peek_byte/1 peek_byte/2 peek_char/1 peek_char/2 peek_code/1 peek_code/2 phrase/2 phrase/3 portray/1
predicate_property/2 prolog_load_file/2 put_byte/1 put_byte/2 put_char/1 put_char/2 put_code/1 put_code/2 read/1
read/2 read_term/2 read_term/3 repeat/0 retract/1 retractall/1 set_input/1 set_output/1 set_prolog_flag/2
set_stream_position/2 setof/3 sort/2 stream_property/2 style_check/1 sub_atom/5 subsumes_term/2 table/1
term_expansion/2 term_expansion/4 term_variables/2 thread_create/3 thread_detach/1 thread_get_message/1
thread_get_message/2 thread_get_message/3 thread_peek_message/1 thread_peek_message/2 thread_property/2
thread_self/1 thread_send_message/2 thread_signal/2 throw/1 true/0 unify_with_occurs_check/2 var/1 with_mutex/2
write/1 write/2 write_canonical/1 write_canonical/2 write_term/2 write_term/3 writeq/1 writeq/2 |/2
"""
"""A program cannot have these as its own: they are ISO's, its syntax, and its hooks."""

_OTHERS = """
abolish/2 abort/0 absolute_file_name/2 absolute_file_name/3 access_file/2 add_edges/3 add_vertices/3 aggregate/4
aggregate_all/4 all_different/1 all_distinct/1 answer_count_restraint/0 append/1 apply/2 assert/1 assert/2 asserta/2
assertion/1 assertz/2 assoc_to_keys/2 assoc_to_list/2 assoc_to_values/2 at_halt/1 atom_prefix/2 atom_to_term/3
atomic_concat/3 atomics_to_string/2 atomics_to_string/3 attach_packs/0 attach_packs/1 attach_packs/2 attvar/1
b_getval/2 b_setval/2 bounded_number/3 break/0 byte_count/2 call_cleanup/2 call_cleanup/3 call_continuation/1
call_dcg/3 call_nth/2 call_residue_vars/2 call_with_depth_limit/3 call_with_inference_limit/3 cancel_halt/1
character_count/2 clause/3 clause_property/2 collation_key/2 complement/2 compose/3 compound_name_arguments/3
compound_name_arity/3 concat_atom/2 concat_atom/3 connect_ugraph/3 consult/1 contains_term/2 contains_var/2 convlist/3
copy_predicate_clauses/2 copy_term/3 copy_term/4 copy_term_nat/2 copy_term_nat/4 current_arithmetic_function/1
current_atom/1 current_flag/1 current_format_predicate/2 current_functor/2 current_key/1 current_predicate/2
current_type/3 cyclic_term/1 date_time_stamp/2 del_assoc/4 del_edges/3 del_max_assoc/4 del_min_assoc/4 del_vertices/3
delete_directory/1 delete_file/1 directory_files/2 distinct/1 distinct/2 divmod/4 domain_error/2 duplicate_term/2
dynamic/2 edges/2 empty_assoc/1 ensure_loaded/1 erase/1 existence_error/2 existence_error/3 exists_directory/1
exists_file/1 export/1 file_base_name/2 file_directory_name/2 file_name_extension/3 fill_buffer/1 findnsols/4
findnsols/5 flag/3 float_class/2 float_parts/4 foldl/6 foldl/7 foldsubterms/4 foldsubterms/5 foreach/2 format/3
format_predicate/2 format_time/3 format_time/4 free_of_term/2 free_of_var/2 free_variables/4 freeze/2 frozen/2
functor/4 gen_assoc/3 gensym/2 get/1 get/2 get0/1 get0/2 get_assoc/3 get_assoc/5 get_flag/2 get_single_char/1
get_string_code/3 get_time/1 getenv/2 getrand/1 group_by/4 import/1 in/2 initialization/2 initialize/0 ins/2
instance/2 instantiation_error/1 is_absolute_file_name/1 is_assoc/1 is_most_general_term/1 is_of_type/2 is_ordset/1
label/1 labeling/2 line_count/2 line_position/2 list_to_assoc/2 listing/0 listing/1 listing/2 load_files/1
load_files/2 make_directory/1 malloc_property/1 map_assoc/2 map_assoc/3 map_list_to_pairs/3 mapargs/3 mapsubterms/3
mapsubterms_var/3 max_assoc/3 max_member/3 maybe/0 maybe/1 maybe/2 meta_predicate/1 min_assoc/3 min_member/3 must_be/2
nb_current/2 nb_delete/1 nb_getval/2 nb_linkarg/3 nb_linkval/2 nb_setarg/3 nb_setval/2 neighbors/3 neighbours/3
non_terminal/1 nonground/2 normalize_space/2 not_exists/1 nth_clause/3 nth_integer_root_and_remainder/4 numbervars/4
occurrences_of_term/3 occurrences_of_var/3 offset/2 open_string/2 open_xterm/5 ord_add_element/3 ord_del_element/3
ord_disjoint/2 ord_empty/1 ord_intersect/2 ord_intersect/3 ord_intersection/2 ord_intersection/4 ord_list_to_assoc/2
ord_selectchk/3 ord_seteq/2 ord_symdiff/3 ord_union/2 ord_union/4 order_by/2 partition/5 peek_string/3
permission_error/3 portray_clause/1 portray_clause/2 portray_clause/3 predicate_option_mode/2 predicate_option_type/2
prefix/2 print/2 print_toplevel_variables/0 proper_length/2 public/1 put/1 put/2 put_assoc/4 radial_restraint/0
random/1 random/3 random_between/3 random_member/2 random_numlist/4 random_perm2/4 random_permutation/2
random_property/1 random_select/3 random_subseq/3 randseq/3 randset/3 rational/1 rational/3 reachable/3 read_clause/3
read_file_to_codes/3 read_file_to_string/3 read_file_to_terms/3 read_line_to_codes/2 read_line_to_codes/3
read_line_to_string/2 read_link/3 read_string/3 read_string/5 read_term_from_atom/3 read_term_with_history/2 recorda/2
recorda/3 recorded/2 recorded/3 recordz/2 recordz/3 redefine_system_predicate/1 reduced/1 reduced/3 reexport/1
reexport/2 register_iri_scheme/3 rename_file/2 representation_error/1 require/1 reset/3 reset_gensym/0 reset_gensym/1
same_file/2 same_functor/2 same_functor/3 same_functor/4 same_term/2 scanl/4 scanl/5 scanl/6 scanl/7 see/1 seeing/1
seek/4 seen/0 selectchk/4 set_flag/2 set_malloc/1 set_random/1 set_system_IO/3 setarg/3 setenv/2 setrand/1
setup_call_catcher_cleanup/4 setup_call_cleanup/3 shell/1 shell/2 shift/1 shift_for_copy/1 size_abstract_term/3
size_file/2 skip/1 skip/2 sleep/1 stamp_date_time/3 statistics/2 string_bytes/3 string_code/3 sub_atom_icasechk/3
sub_term/2 sub_var/2 subsumes/2 subsumes_chk/2 sum/3 syntax_error/1 tab/2 tell/1 telling/1 term_attvars/2
term_factorized/3 term_singletons/2 term_size/2 term_string/2 term_string/3 term_subsumer/3 term_to_atom/2
term_variables/3 text_to_string/2 time_file/2 told/0 top_sort/2 top_sort/3 tracing/0 transitive_closure/2
transpose_pairs/2 transpose_ugraph/2 trim_heap/0 trim_stacks/0 type_error/2 ugraph_union/3 undo/1 unifiable/3
uninstantiation_error/1 unload_file/1 unsetenv/1 var_number/2 var_property/2 variant/2 variant_sha1/2 vertices/2
vertices_edges_to_ugraph/3 volatile/1 wait_for_input/3 when/2 with_output_to/2 working_directory/2 write_length/3
writeln/2
"""
"""The other common built-ins and library predicates that the interpreter lacks."""


def is_in_swi_prolog(signature: Signature) -> bool:
    return is_reserved(signature) or f"{signature[0]}/{signature[1]}" in _OTHERS.split()


def is_reserved(signature: Signature) -> bool:
    return f"{signature[0]}/{signature[1]}" in _RESERVED.split()
