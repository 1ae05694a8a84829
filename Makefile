DEPS ?= $(CURDIR)/.deps
ENV := $(DEPS)/env
CHART := charts/neural-autoscaler
PREFIX ?= /usr/local
IMAGE ?= localhost/neural-autoscaler:$(shell sed -n 's/^appVersion: //p' $(CHART)/Chart.yaml)
JOBS ?= $(shell nproc)
MODEL ?= autogluon/chronos-2-small
# The demo and run-local use a downloaded model if there is one.
MODEL_PATH ?= $(patsubst %/config.json,%,$(lastword $(wildcard $(CURDIR)/models/*/config.json)))
PAGE := src/report/page
OLD_KUBERNETES := 1.29.4 1.32.3 1.33.4

export PATH := $(ENV)/bin:$(PATH)
export NA_ENV := $(ENV)
# Relative paths in the cache keys let every checkout share one cache.
export CCACHE_BASEDIR := $(CURDIR)

CPP_FILES = $(shell find src sandbox tests bench hack -name '*.cpp' -o -name '*.h' 2>/dev/null)
mypy = $(ENV)/bin/mypy --config-file hack/pyproject.toml --cache-dir build/mypy
ninja = $(ENV)/bin/cmake --build build --parallel $(JOBS) --target

.DEFAULT_GOAL := build
.NOTPARALLEL:
.PHONY: help build all run run-local download-chronos-onnx bench bench-scale bench-scan bench-capacity chart test test-unit test-versions lint format generate clean

help: ## List the targets
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' $(MAKEFILE_LIST) | expand -t 24

build: build/build.ninja ## Build build/neural-autoscaler
	$(ninja) neural-autoscaler

all: build/build.ninja ## Build the tests, the sandbox and the benchmarks too
	$(ninja) all

run: build/build.ninja ## Watch the operator resize pods on a local sandbox cluster
	$(ninja) neural-autoscaler sandbox-demo
	@MODEL_PATH=$(MODEL_PATH) build/sandbox-demo $(ARGS)

run-local: build ## Run the operator against your kubeconfig
	$(ENV)/bin/kubectl apply --server-side -f $(CHART)/crds
	$(ENV)/bin/kubectl create namespace neural-autoscaler-system --dry-run=client -o yaml | \
	  $(ENV)/bin/kubectl apply --server-side -f -
	MODEL_PATH=$(MODEL_PATH) build/neural-autoscaler run --metrics-bind-address 127.0.0.1:8080 \
	  --health-probe-bind-address 127.0.0.1:8081 $(ARGS)

download-chronos-onnx: build ## Fetch the Chronos-2 model named by MODEL into models/
	build/neural-autoscaler model pull $(MODEL)

test: build/build.ninja ## Run every unit, scenario, cluster and browser test
	$(ninja) all
	$(ENV)/bin/ctest --test-dir build --output-on-failure --parallel 4 $(ARGS)

test-unit: build/build.ninja ## Run the tests that need no cluster
	$(ninja) unit-tests
	build/unit-tests $(ARGS)

test-versions: build/build.ninja $(OLD_KUBERNETES:%=$(DEPS)/kubernetes-%/.ready) ## Run the resize tests on older Kubernetes
	$(ninja) cluster-tests
	@set -e; for version in $(OLD_KUBERNETES); do \
	  echo "Kubernetes $$version"; \
	  SANDBOX_KUBERNETES=$(DEPS)/kubernetes-$$version/bin build/cluster-tests --gtest_filter='Resize*'; \
	done

lint: build/build.ninja ## Check format, clang-tidy, includes, scripts, Python, the report's page and the chart
	$(ENV)/bin/clang-format --dry-run --Werror $(CPP_FILES)
	hack/check-includes.sh
	$(ENV)/bin/shellcheck hack/*.sh .ci/run
	cd $(PAGE) && $(ENV)/bin/biome ci --error-on-warnings
	$(ENV)/bin/ruff format --check --no-cache hack tests
	$(ENV)/bin/ruff check --no-cache hack tests
	$(mypy) hack/*.py
	$(mypy) hack/chronos/*.py
	$(ENV)/bin/helm lint --strict $(CHART)
	$(ninja) all
	hack/tidy.sh $(JOBS)

bench: bench-scale bench-scan bench-capacity bench-chronos ## Run the benchmarks

bench-scale: build/build.ninja $(DEPS)/chronos/small-random/model.safetensors ## Measure the operator with 5,000 to 100,000 pods
	$(ninja) neural-autoscaler bench-scale
	build/bench-scale real 5000 $(CHRONOS_SMALL)
	for pods in 10000 30000 100000; do build/bench-scale replay $$pods || exit; done
	build/bench-scale resize 100000
	build/bench-scale churn 10000

bench-scan: build/build.ninja ## Time a scan of 1,000 containers with 14 days of history
	$(ninja) neural-autoscaler bench-scan
	build/bench-scan build/scan.html $(ARGS)

bench-capacity: build/build.ninja ## Time the planning of GPU placeholders
	$(ninja) bench-capacity
	build/bench-capacity

chart: build $(DEPS)/plot/.ready ## Draw docs/benchmarks.svg from the sets of usage files in TRACES
	$(DEPS)/plot/bin/python hack/chart.py build/neural-autoscaler "$(TRACES)" docs/benchmarks.svg

format: $(ENV)/.ready ## Format the code
	$(ENV)/bin/clang-format -i $(CPP_FILES)
	cd $(PAGE) && $(ENV)/bin/biome check --write
	$(ENV)/bin/ruff format --no-cache hack tests

generate: build/build.ninja ## Regenerate the CRDs and their reference page
	$(ninja) generate-api
	build/generate-api .

clean: ## Remove the build; keep the packages
	rm -rf build

$(ENV)/.ready: hack/packages.txt
	@hack/create-env.sh $(ENV) $$(grep -v '^#' $<)
	@touch $@

$(DEPS)/node/.ready:
	@hack/create-env.sh $(@D) nodejs=24.16.0=h3d65ac4_0
	@touch $@

# The report's chart library. npm checks it against the hash in the lock file.
$(DEPS)/page/.ready: $(PAGE)/package.json $(PAGE)/package-lock.json | $(DEPS)/node/.ready
	@mkdir -p $(@D)
	@cp $^ $(@D)
	cd $(@D) && PATH="$(abspath $(DEPS))/node/bin:$$PATH" npm ci --ignore-scripts --no-audit --no-fund --no-update-notifier
	@touch $@

$(DEPS)/plot/.ready:
	@hack/create-env.sh $(@D) python=3.12 matplotlib-base=3.11.2
	@touch $@

$(DEPS)/kubernetes-%/.ready:
	@hack/create-env.sh $(@D) kubernetes-server=$*
	@touch $@

build/build.ninja: $(ENV)/.ready $(DEPS)/page/.ready CMakePresets.json
	$(ENV)/bin/cmake --preset release
	@touch $@

include hack/chronos/targets.mk
include hack/release/targets.mk
include tests/kubelet/targets.mk
include tests/sanitizers.mk
