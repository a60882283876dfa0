# make nupkg           builds the C# binding's package, with libfoley.so inside, in build/nupkg
# make check-csharp    tests the binding on .NET and on Mono, and checks its format; ONLY=word picks tests
#
# Both get .NET from conda-forge if the system has none. So does "make bench", which skips its C# row if it cannot.

DOTNET := client-lib/csharp/dotnet.sh

.PHONY: nupkg csharp-programs check-csharp

nupkg: build/libfoley.so
	@$(DOTNET) pack client-lib/csharp/Foley --verbosity quiet -property:Version=$(VERSION)
	@echo "  PACK  build/nupkg/Foley.$(VERSION).nupkg"

# This builds the example, and the program that has the tests and the benchmark's frame.
csharp-programs: build/libfoley.so
	@! $(DOTNET) --find || $(DOTNET) build tests/csharp/All.sln --configuration Release --verbosity quiet \
		-consoleLoggerParameters:NoSummary -property:Version=$(VERSION)

check-csharp: | $(AFTER_SETUP)
	@tests/setup.sh build csharp
	@$(MAKE) --silent VARIANT= build/foleyd build/foleyctl csharp-programs
	@tests/csharp/check.sh $(ONLY)

bench: $(if $(filter csharp,$(or $(ONLY),csharp)),csharp-programs)
