// Every rank runs every test. They use EXPECT and not ASSERT, so that a failure on one rank leaves no other waiting.
#include <gtest/gtest.h>
#include <petscsys.h>

int main(int argc, char** argv) {
  GTEST_FLAG_SET(brief, true);
  testing::InitGoogleTest(&argc, argv);
  PetscCall(PetscInitialize(&argc, &argv, nullptr, nullptr));
  const int status = RUN_ALL_TESTS();
  PetscCall(PetscFinalize());
  return status;
}
