PYTHON ?= /usr/bin/python3
WITH_KUBERNETES = KUBEBUILDER_ASSETS="$$(scripts/kubernetes-programs.sh $(PEERS))" && export KUBEBUILDER_ASSETS &&

.PHONY: all packages test unit-test e2e-test bench demo package charts lint format clean
.NOTPARALLEL:

all: packages build/build.ninja
	cmake --build build

packages:
	@scripts/install-packages.sh

build/build.ninja:
	cmake -S . -B build -G Ninja

test: unit-test e2e-test

unit-test: all
	cmake --build build --target unit_tests
	ctest --test-dir build --output-on-failure

e2e-test: all
	$(WITH_KUBERNETES) $(PYTHON) -m pytest $(or $(TESTS),e2e)

bench: PEERS = kube-scheduler kube-controller-manager
bench: all
	cmake --build build --target benchmarks
	$(WITH_KUBERNETES) $(PYTHON) -m e2e.benchmarks $(BENCH)

demo: all
	@$(WITH_KUBERNETES) $(PYTHON) -m e2e.demo $(if $(filter-out 0,$(KEEP)),--keep)

package: all
	@scripts/package.sh build/bin/berth build/package

charts:
	@scripts/charts.sh build/charts

lint: all
	scripts/lint.sh

format: packages
	git ls-files -co --exclude-standard '*.cc' '*.h' '*.proto' | xargs clang-format -i

clean:
	rm -rf build
