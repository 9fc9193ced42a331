// Stands in for glslang's propagateNoContraction.cpp, and skips its work in a shader where nothing is `precise`.
//
// glslang first makes a string for every variable that is assigned, and only then finds that it has no use for them.

#define PropagateNoContraction PropagateNoContractionInFull
#include "glslang/MachineIndependent/propagateNoContraction.cpp"
#undef PropagateNoContraction

namespace glslang {

namespace {

// The work starts from a precise object that is assigned, or from a function with a precise result.
struct PreciseFinder : TIntermTraverser {
  bool found = false;

  bool goesOn(const TIntermTyped* node) {
    found = found || node->getType().getQualifier().isNoContraction();
    return !found;
  }
  void visitSymbol(TIntermSymbol* node) override { goesOn(node); }
  bool visitBinary(TVisit, TIntermBinary* node) override { return goesOn(node); }
  bool visitUnary(TVisit, TIntermUnary* node) override { return goesOn(node); }
  bool visitAggregate(TVisit, TIntermAggregate* node) override { return goesOn(node); }
};

}  // namespace

void PropagateNoContraction(const TIntermediate& tree) {
  PreciseFinder finder;
  if (tree.getTreeRoot() != nullptr) tree.getTreeRoot()->traverse(&finder);
  if (finder.found) PropagateNoContractionInFull(tree);
}

}  // namespace glslang
