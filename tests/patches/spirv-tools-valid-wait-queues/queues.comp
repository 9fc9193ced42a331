#version 460
#extension GL_QCOM_multiple_wait_queues : require
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { int v[]; };

void main() {
  [[multiple_wait_queuesQCOM(2)]] for (int k = 1; k < v[0]; k++) v[k] = k;
}
