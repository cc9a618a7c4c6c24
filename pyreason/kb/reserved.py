"""The names that a stored relation cannot have, because a predicate with two arguments has them already."""

# SWI-Prolog's built-ins and hooks.
_BUILT_IN = """
abolish absolute_file_name access_file apply assert asserta assertz atom_chars atom_codes atom_length atom_number
atom_prefix atom_string atomic_list_concat atomics_to_string attach_packs autoload b_getval b_setval blob byte_count
call call_cleanup call_residue_vars call_shared_object_function char_code char_conversion char_type character_count
clause clause_property close code_type collation_key copy_predicate_clauses copy_stream_data copy_term copy_term_nat
current_blob current_char_conversion current_format_predicate current_functor current_predicate current_prolog_flag
current_resource current_table date_time_stamp dcg_translate_rule default_module del_attr delete_import_module
directory_files downcase_atom duplicate_term dwim_match dwim_predicate dynamic engine_next engine_next_reified
engine_post exists_source expand_answer expand_file_name expand_file_search_path expand_goal expand_term fast_read
fast_term_serialized fast_write file_base_name file_directory_name file_search_path float_class forall format
format_predicate freeze frozen get get0 get_attrs get_byte get_char get_code get_flag getenv goal_expansion
import_module initialization instance is is_dict keysort length license line_count line_position load_files
locale_property make_library_index memberchk message_property message_queue_create message_queue_property
message_queue_set message_to_string module_property msort mutex_create mutex_property name nb_current nb_getval
nb_linkval nb_setval nonground normalize_space number_chars number_codes number_string open_resource open_shared_object
open_string peek_byte peek_char peek_code phrase predicate_option_mode predicate_option_type predicate_property print
print_message profiler prolog_alert_signal prolog_file_type prolog_listen prolog_load_context prolog_load_file
prolog_skip_level prolog_stack_property prolog_to_os_filename prolog_unlisten prompt put put_attrs put_byte put_char
put_code qcompile read read_term read_term_with_history recorda recorded recordz reexport rename_file resource rule
same_file same_term set_flag set_prolog_flag set_prolog_stack set_stream set_stream_position setenv shell sig_remove
size_file skip sort source_file source_file_property source_location statistics stream_property string_chars
string_codes string_length string_lower string_upper subsumes_term succ tab term_attvars term_expansion term_hash
term_singletons term_string term_to_atom term_variables text_to_string thread_create thread_get_message thread_idle
thread_join thread_peek_message thread_property thread_send_message thread_setconcurrency thread_signal thread_update
thread_wait time_file tmp_file transaction trie_gen trie_gen_compiled trie_insert trie_property trie_term tty_goto
tty_put tty_size unify_with_occurs_check unwrap_predicate upcase_atom use_foreign_library use_module var_number
var_property variant_hash variant_sha1 wildcard_match with_mutex with_output_to working_directory write write_canonical
write_term writeln writeq zip_clone zip_close_ zipper_goto
"""

# Its general libraries. A relation simply hides a predicate of a specialised one.
_LIBRARY = """
append assoc_to_keys assoc_to_list assoc_to_values call_nth clumped complement contains_term contains_var dict_options
dif distinct domain_error edges existence_error flatten foreach free_of_term free_of_var gensym group_pairs_by_key
is_of_type last limit list_to_assoc list_to_ord_set list_to_set map_assoc maplist max_list max_member maybe member
min_list min_member must_be offset option ord_disjoint ord_intersect ord_intersection ord_list_to_assoc ord_memberchk
ord_seteq ord_subset ord_union order_by pairs_keys pairs_values permutation prefix proper_length random_member
random_permutation reverse same_functor same_length string_lines sub_term sub_var subset subsumes subsumes_chk sum_list
sumlist term_size top_sort transitive_closure transpose_pairs transpose_ugraph type_error variant varnumbers vertices
when
"""

# Words that Prolog reads as operators.
_OPERATORS = """
as discontiguous div divmod meta_predicate mod module_transparent multifile not public rdiv rem table tdiv
thread_initialization thread_local tnot volatile xor
"""

# What ProbLog and its libraries add.
_PROBLOG = """
avg call_in_scope call_nc create_scope cut debugprint error evidence find_scope groupby head max memberchk_search min
module nocache numbervars on_fail subquery sum try_call writenl
"""

_EXPORTED = "fact_probability match"

RESERVED_NAMES = frozenset(f"{_BUILT_IN} {_LIBRARY} {_OPERATORS} {_PROBLOG} {_EXPORTED}".split())
