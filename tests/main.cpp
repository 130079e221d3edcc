#if __has_include(<catch2/catch_session.hpp>)
#include <catch2/catch_session.hpp>
#else
#define CATCH_CONFIG_RUNNER
#include <catch2/catch.hpp>
#endif

// NOLINTNEXTLINE(bugprone-exception-escape): a fault in Catch2 itself may end the run.
int main(int argc, char** argv) { return Catch::Session().run(argc, argv); }
