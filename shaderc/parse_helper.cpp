// Stands in for glslang's ParseHelper.cpp, and corrects one fault of it.
//
// Where a shader has only the storage extensions for 8- and 16-bit types, glslang makes `float16_t(3)` by way of a
// 32-bit constructor whose argument it never converts. A constant's bits are then read as another type's, partly
// from memory that was never set, and any other argument gives an invalid module.

#include "glslang/MachineIndependent/ParseHelper.h"

namespace spvkiln {

// The argument for a constructor of `type`, converted if glslang has left it in a type that would be misread.
static TIntermNode* converted(glslang::TIntermediate& tree, TIntermNode* node, glslang::TOperator op,
                              const glslang::TType& type) {
  using namespace glslang;
  const TBasicType wanted = type.getBasicType();
  const bool makes_32_bits = op == EOpConstructFloat || op == EOpConstructInt || op == EOpConstructUint ||
                             (op >= EOpConstructVec2 && op <= EOpConstructVec4) ||
                             (op >= EOpConstructIVec2 && op <= EOpConstructIVec4) ||
                             (op >= EOpConstructUVec2 && op <= EOpConstructUVec4);
  TIntermTyped* argument = makes_32_bits && node != nullptr ? node->getAsTyped() : nullptr;
  if (argument == nullptr || argument->getBasicType() == wanted) return node;
  // A list of several arguments has been converted.
  if (node->getAsAggregate() != nullptr && node->getAsAggregate()->getOp() == EOpNull) return node;
  const TType& given = argument->getType();
  if (!given.isFloatingDomain() && !given.isIntegerDomain() && given.getBasicType() != EbtBool) return node;
  // A value that differs only in width or sign is converted rightly by the next step.
  const bool is_alike = given.getBasicType() != EbtBool && given.isFloatingDomain() == type.isFloatingDomain();
  if (is_alike && argument->getAsConstantUnion() == nullptr) return node;
  TIntermTyped* conversion = tree.addConversion(wanted, argument);
  return conversion != nullptr ? conversion : node;
}

}  // namespace spvkiln

#define setAggregateOperator(node, op, type, location) \
  setAggregateOperator(spvkiln::converted(intermediate, node, op, type), op, type, location)
#include "glslang/MachineIndependent/ParseHelper.cpp"
#undef setAggregateOperator
