# SPDX-License-Identifier: GPL-2.0-or-later
dist_doc_DATA += doc/always-on.md doc/fleet.md doc/slow.md
dist_doc_DATA += doc/database.md doc/from-oprofile.md doc/from-perf.md \
	doc/looks-wrong.md
noinst_LIBRARIES += pp/libpp.a
pp_libpp_a_SOURCES = \
	pp/annotate/annotate.c \
	pp/annotate/annotate.h \
	pp/annotate/assembly.c \
	pp/annotate/assembly.h \
	pp/annotate/assembly_model.c \
	pp/annotate/assembly_model.h \
	pp/annotate/assembly_text.c \
	pp/annotate/listing.c \
	pp/annotate/listing.h \
	pp/annotate/source.c \
	pp/annotate/source.h \
	pp/annotate/source_files.c \
	pp/annotate/source_files.h \
	pp/annotate/source_listing.c \
	pp/annotate/source_report.c \
	pp/annotate/source_text.c \
	pp/annotate/source_text.h \
	pp/annotate/source_tree.c \
	pp/archive/archive.c \
	pp/archive/archive.h \
	pp/archive/images.c \
	pp/archive/sessions.c \
	pp/archive/tree.c \
	pp/archive/tree.h \
	pp/compare/absolute.c \
	pp/compare/absolute.h \
	pp/compare/comparison.c \
	pp/compare/comparison.h \
	pp/compare/costs.c \
	pp/compare/costs.h \
	pp/compare/gate.c \
	pp/compare/gate.h \
	pp/compare/lineage.c \
	pp/compare/lineage.h \
	pp/compare/meters.c \
	pp/compare/meters.h \
	pp/compare/noise.c \
	pp/compare/noise.h \
	pp/compare/scale.c \
	pp/compare/scale.h \
	pp/fleet/address.c \
	pp/fleet/address.h \
	pp/fleet/admin.c \
	pp/fleet/admin.h \
	pp/fleet/assemble.c \
	pp/fleet/batch.c \
	pp/fleet/batch.h \
	pp/fleet/counts.c \
	pp/fleet/fleet.c \
	pp/fleet/fleet.h \
	pp/fleet/hosts.c \
	pp/fleet/http.c \
	pp/fleet/http.h \
	pp/fleet/push.c \
	pp/fleet/push.h \
	pp/fleet/result.c \
	pp/fleet/result.h \
	pp/fleet/rows.c \
	pp/fleet/rows.h \
	pp/fleet/schema.c \
	pp/fleet/schema.h \
	pp/fleet/server.c \
	pp/fleet/server.h \
	pp/fleet/source.c \
	pp/fleet/source.h \
	pp/fleet/task.c \
	pp/fleet/task.h \
	pp/fleet/upload.c \
	pp/fleet/upload.h \
	pp/format/callgrind.c \
	pp/format/classic.c \
	pp/format/classic.h \
	pp/format/comparison.h \
	pp/format/comparison_data.c \
	pp/format/comparison_text.c \
	pp/format/csv.c \
	pp/format/csv_writer.c \
	pp/format/csv_writer.h \
	pp/format/export.c \
	pp/format/export.h \
	pp/format/facts.c \
	pp/format/facts.h \
	pp/format/fields.c \
	pp/format/fields.h \
	pp/format/fit.c \
	pp/format/fit.h \
	pp/format/folded.c \
	pp/format/format.c \
	pp/format/format.h \
	pp/format/gmon.c \
	pp/format/gmon.h \
	pp/format/gzip.c \
	pp/format/gzip.h \
	pp/format/html.c \
	pp/format/html_code.c \
	pp/format/html_code.h \
	pp/format/html_stacks.c \
	pp/format/html_stacks.h \
	pp/format/json.c \
	pp/format/json_profile.c \
	pp/format/json_profile.h \
	pp/format/json_session.c \
	pp/format/json_session.h \
	pp/format/json_writer.c \
	pp/format/json_writer.h \
	pp/format/pprof.c \
	pp/format/saved.c \
	pp/format/speedscope.c \
	pp/format/text.c \
	pp/format/utf8.c \
	pp/format/utf8.h \
	pp/format/verbose.c \
	pp/format/verbose.h \
	pp/format/xml.c \
	pp/format/xml_bytes.c \
	pp/format/xml_header.c \
	pp/format/xml_plan.c \
	pp/format/xml_plan.h \
	pp/format/xml_tables.c \
	pp/format/xml_tables.h \
	pp/format/xml_writer.c \
	pp/format/xml_writer.h \
	pp/model/arcs.h \
	pp/model/call_tree.c \
	pp/model/call_tree.h \
	pp/model/calls.c \
	pp/model/calls.h \
	pp/model/columns.c \
	pp/model/columns.h \
	pp/model/details.c \
	pp/model/details.h \
	pp/model/gprof.c \
	pp/model/gprof.h \
	pp/model/groups.c \
	pp/model/groups.h \
	pp/model/load.c \
	pp/model/load.h \
	pp/model/load_arcs.c \
	pp/model/load_arcs.h \
	pp/model/load_frames.c \
	pp/model/load_frames.h \
	pp/model/load_stacks.c \
	pp/model/load_stacks.h \
	pp/model/pairing.c \
	pp/model/pairing.h \
	pp/model/paths.c \
	pp/model/paths.h \
	pp/model/profile.c \
	pp/model/profile.h \
	pp/model/report.c \
	pp/model/report.h \
	pp/model/row.c \
	pp/model/row.h \
	pp/model/sleepers.c \
	pp/model/sleepers.h \
	pp/model/sort.c \
	pp/model/sort.h \
	pp/model/stack_arcs.c \
	pp/model/stack_arcs.h \
	pp/model/stacks.c \
	pp/model/stacks.h \
	pp/model/totals.c \
	pp/model/totals.h \
	pp/model/unnamed.c \
	pp/model/unnamed.h \
	pp/model/view.c \
	pp/model/view.h \
	pp/model/wait_sites.c \
	pp/model/wait_sites.h \
	pp/model/waits.c \
	pp/model/waits.h \
	pp/select/archived.c \
	pp/select/archived.h \
	pp/select/command.c \
	pp/select/command.h \
	pp/select/empty.c \
	pp/select/empty.h \
	pp/select/list.c \
	pp/select/list.h \
	pp/select/mismatch.c \
	pp/select/mismatch.h \
	pp/select/options.c \
	pp/select/options.h \
	pp/select/paths.c \
	pp/select/paths.h \
	pp/select/query.c \
	pp/select/query.h \
	pp/select/saved.c \
	pp/select/saved.h \
	pp/select/series.c \
	pp/select/series.h \
	pp/select/sessions.c \
	pp/select/sessions.h \
	pp/select/sides.c \
	pp/select/sides.h \
	pp/select/window.c \
	pp/select/window.h \
	pp/select/spec.c \
	pp/select/spec.h \
	pp/symbols/answer.c \
	pp/symbols/answer.h \
	pp/symbols/classic_keys.c \
	pp/symbols/classic_keys.h \
	pp/symbols/cover.c \
	pp/symbols/cover.h \
	pp/symbols/debug_elf.c \
	pp/symbols/debug_elf.h \
	pp/symbols/debug_file.c \
	pp/symbols/debug_file.h \
	pp/symbols/debug_parts.c \
	pp/symbols/debug_parts.h \
	pp/symbols/debug_split.c \
	pp/symbols/debug_split.h \
	pp/symbols/debuginfod.c \
	pp/symbols/debuginfod.h \
	pp/symbols/demangle.c \
	pp/symbols/demangle.h \
	pp/symbols/disassemble.c \
	pp/symbols/disassemble.h \
	pp/symbols/disassemble_names.c \
	pp/symbols/disassemble_names.h \
	pp/symbols/disassemble_objdump.c \
	pp/symbols/disassemble_opcodes.c \
	pp/symbols/disassemble_worker.c \
	pp/symbols/disassemble_worker.h \
	pp/symbols/frames.c \
	pp/symbols/frames.h \
	pp/symbols/generated.c \
	pp/symbols/generated.h \
	pp/symbols/go_table.c \
	pp/symbols/go_table.h \
	pp/symbols/image.c \
	pp/symbols/image.h \
	pp/symbols/inlines.c \
	pp/symbols/inlines.h \
	pp/symbols/kernel_file.c \
	pp/symbols/kernel_file.h \
	pp/symbols/kernel_gaps.c \
	pp/symbols/kernel_gaps.h \
	pp/symbols/kernel_offsets.c \
	pp/symbols/kernel_offsets.h \
	pp/symbols/kernel_places.c \
	pp/symbols/kernel_places.h \
	pp/symbols/lines.c \
	pp/symbols/lines.h \
	pp/symbols/lines_dwarf.c \
	pp/symbols/lines_dwarf.h \
	pp/symbols/locate.c \
	pp/symbols/locate.h \
	pp/symbols/naming.c \
	pp/symbols/naming.h \
	pp/symbols/object.c \
	pp/symbols/object.h \
	pp/symbols/package.c \
	pp/symbols/package.h \
	pp/symbols/plt.c \
	pp/symbols/plt.h \
	pp/symbols/plt_decode.c \
	pp/symbols/plt_decode.h \
	pp/symbols/saved.c \
	pp/symbols/saved.h \
	pp/symbols/shorten.c \
	pp/symbols/shorten.h \
	pp/symbols/source_elf.c \
	pp/symbols/source_kallsyms.c \
	pp/symbols/source_kept.c \
	pp/symbols/sources.h \
	pp/symbols/symtab.c \
	pp/symbols/symtab.h \
	pp/symbols/timeline.c \
	pp/symbols/timeline.h \
	pp/symbols/workers.c \
	pp/symbols/workers.h

PPROF_CODE = pp/format/pprof.pb-c.c pp/format/pprof.pb-c.h
nodist_pp_libpp_a_SOURCES = $(PPROF_CODE)
BUILT_SOURCES += $(PPROF_CODE)
CLEANFILES += $(PPROF_CODE)
EXTRA_DIST += pp/format/pprof.proto
pp/format/pprof.$(OBJEXT): pp/format/pprof.pb-c.h
pp/format/pprof.pb-c.h: pp/format/pprof.pb-c.c ; @:
pp/format/pprof.pb-c.c: pp/format/pprof.proto
	$(AM_V_GEN)$(PROTOC_C) --proto_path=$(srcdir) --c_out=. \
		$(srcdir)/pp/format/pprof.proto

include pp/page/local.mk

# What every report tool links.
PP_LIBS = pp/libpp.a $(LDADD) $(OPCODES_LIBS) $(BFD_LIBS) $(DW_LIBS) $(JSON_LIBS) \
	$(PROTOBUF_LIBS) $(ZLIB_LIBS) -lm

bin_PROGRAMS += pp/opannotate
pp_opannotate_LDADD = $(PP_LIBS)
pp_opannotate_SOURCES = pp/opannotate.c
dist_man_MANS += doc/opannotate.1

bin_PROGRAMS += pp/opimport
pp_opimport_LDADD = $(PP_LIBS)
pp_opimport_SOURCES = \
	pp/import/convert.c \
	pp/import/convert.h \
	pp/import/file.c \
	pp/import/import.h \
	pp/import/sessions.c \
	pp/opimport.c
dist_man_MANS += doc/opimport.1

bin_PROGRAMS += pp/opreport
pp_opreport_LDADD = $(PP_LIBS)
# Bound lazily, each function would be looked up again by every worker.
pp_opreport_LDFLAGS = $(AM_LDFLAGS) -Wl,-z,now
pp_opreport_SOURCES = \
	pp/opreport.c \
	pp/request.c \
	pp/request.h \
	pp/watch/live.c \
	pp/watch/live.h \
	pp/watch/screen.c \
	pp/watch/screen.h \
	pp/watch/watch.c \
	pp/watch/watch.h
dist_man_MANS += doc/opreport.1
dist_doc_DATA += doc/compatibility.md doc/names.md
dist_man_MANS += doc/oprofile-reports.5

bin_PROGRAMS += pp/opgprof
pp_opgprof_LDADD = $(PP_LIBS)
pp_opgprof_SOURCES = pp/opgprof.c
dist_man_MANS += doc/opgprof.1

bin_PROGRAMS += pp/oparchive
pp_oparchive_LDADD = $(PP_LIBS)
pp_oparchive_SOURCES = pp/oparchive.c
dist_man_MANS += doc/oparchive.1
