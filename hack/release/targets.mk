# An installation, the image, the tarball and the conda package, all made from one tree.

VERSION := $(shell sed -n 's/^appVersion: //p' $(CHART)/Chart.yaml)
RELEASE_TOOLS := $(DEPS)/release
RELEASE := build/release
TREE := $(RELEASE)/tree
IMAGE_ARCHIVE := $(RELEASE)/image.tar

release_python = $(ENV)/bin/python -B
with_release_tools = PATH="$(RELEASE_TOOLS)/bin:$$PATH"
# With no route to anywhere, no default address can lead a test off the machine.
isolated_pytest = tests/support/isolate.sh $(release_python) -m pytest -p no:cacheprovider --verbose

.PHONY: release-tree install image push package sbom publish test-release lint-release

release-tree: build
	rm -rf $(TREE)
	$(ENV)/bin/cmake --install build --prefix $(CURDIR)/$(TREE) >/dev/null
	$(release_python) hack/release/prepare.py $(TREE) --env $(ENV)

# Unlinking first lets it replace a binary that is running.
install: release-tree ## Install the binary, the kubectl plugin and the chart under PREFIX
	mkdir -p $(DESTDIR)$(PREFIX)
	cp --recursive --no-dereference --remove-destination $(TREE)/* $(DESTDIR)$(PREFIX)

image: release-tree ## Build the container image IMAGE, with the model in models/ if there is one
	$(release_python) hack/release/image.py $(TREE) $(IMAGE_ARCHIVE) --env $(ENV) --name $(IMAGE) \
	  $(if $(MODEL_PATH),--model $(MODEL_PATH))

push: image $(RELEASE_TOOLS)/.ready ## Build IMAGE and push it
	$(RELEASE_TOOLS)/bin/crane push $(IMAGE_ARCHIVE) $(IMAGE)

package: release-tree $(RELEASE_TOOLS)/.ready ## Build a tarball and a conda package
	$(with_release_tools) hack/release/package.sh $(TREE) $(VERSION) $(RELEASE)/packages

sbom: image ## List the libraries in the image and the packages, as CycloneDX
	$(release_python) hack/release/sbom.py $(IMAGE_ARCHIVE) $(RELEASE)/sbom.cdx.json --version $(VERSION)

# It builds nothing, so that what is published is what was tested.
publish: $(ENV)/.ready $(RELEASE_TOOLS)/.ready ## Publish the built image, SBOM, packages and chart to REPOSITORY, as TAG
	$(with_release_tools) hack/release/login.sh "$(REPOSITORY)"
	$(with_release_tools) $(release_python) hack/release/publish.py $(RELEASE) --chart $(CHART) \
	  --repository "$(REPOSITORY)" --tag "$(TAG)"

test-release: image package sbom ## Use an installation, each package and the image, with the checkout hidden
	@hack/need-programs.sh ip=iproute2
	rm -rf $(RELEASE)/installed
	$(MAKE) install PREFIX=$(CURDIR)/$(RELEASE)/installed >/dev/null
	$(with_release_tools) NA_RELEASE=$(CURDIR)/$(RELEASE) $(isolated_pytest) tests/release $(ARGS)

lint: lint-release

lint-release: $(ENV)/.ready $(RELEASE_TOOLS)/.ready
	$(ENV)/bin/shellcheck hack/release/*.sh tests/release/*.sh tests/support/*.sh
	$(mypy) hack/release/*.py
	$(RELEASE_TOOLS)/bin/actionlint .github/workflows/*.yaml

$(RELEASE_TOOLS)/.ready: hack/release/packages.txt
	@hack/create-env.sh $(@D) $$(grep -v '^#' $<)
	@touch $@
