# Builds with clang's sanitizers, in folders of their own.
FUZZ_SECONDS ?= 60
FUZZERS ?= $(patsubst tests/fuzz/%_fuzz.cpp,%,$(wildcard tests/fuzz/*_fuzz.cpp))

.PHONY: test-sanitizers test-asan test-tsan fuzz

test-sanitizers: test-asan test-tsan ## Run the cluster tests on the operator under ASan, UBSan and TSan

# Reports go to files, since some tests kill the operator and so see no exit code.
# TSan cannot see the atomics inside OpenSSL, so it is told to pass over libraries built without it.
test-asan test-tsan: test-%: build/build.ninja build-%/build.ninja
	$(ninja) cluster-tests
	$(ENV)/bin/cmake --build build-$* --parallel $(JOBS) --target neural-autoscaler
	rm -f build-$*/report.*
	@report=log_path=$(CURDIR)/build-$*/report; \
	SANDBOX_OPERATOR=$(CURDIR)/build-$*/neural-autoscaler ASAN_OPTIONS=$$report \
	  LSAN_OPTIONS=suppressions=$(CURDIR)/tests/leaks.supp:print_suppressions=0 \
	  UBSAN_OPTIONS=$$report:print_stacktrace=1 TSAN_OPTIONS=$$report:ignore_noninstrumented_modules=1 \
	  $(ENV)/bin/ctest --test-dir build --output-on-failure --parallel 2 --tests-regex cluster $(ARGS); \
	status=$$?; ! cat build-$*/report.* 2>/dev/null && exit $$status

fuzz: build-asan/build.ninja ## Fuzz every parser, for FUZZ_SECONDS each
	$(ENV)/bin/cmake --build build-asan --parallel $(JOBS) --target $(FUZZERS:%=fuzz-%)
	@mkdir -p $(FUZZERS:%=build-asan/corpus/%)
	@for fixture in tests/data/checkpoints/*; do \
	  mkdir -p build-asan/corpus/checkpoint; \
	  $(ENV)/bin/zstd -dc $$fixture >build-asan/corpus/checkpoint/$${fixture##*/}; \
	done
	@set -e; for name in $(FUZZERS); do \
	  echo "Fuzzing $$name"; \
	  build-asan/fuzz-$$name -max_total_time=$(FUZZ_SECONDS) -timeout=10 -verbosity=0 -print_funcs=0 \
	    -print_final_stats=1 -artifact_prefix=build-asan/ build-asan/corpus/$$name $$(ls -d tests/fuzz/seeds/$$name 2>/dev/null); \
	done

build-%/build.ninja: $(ENV)/.ready $(DEPS)/page/.ready CMakePresets.json
	$(ENV)/bin/cmake --preset $*
	@touch $@
