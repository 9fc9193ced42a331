#version 450
// Turns each particle's velocity, and moves the particle along it.

layout(local_size_x = 64) in;

struct Particle {
  vec3 position;
  vec3 velocity;
  uint steps;
};

layout(binding = 0) buffer Particles { Particle particles[]; };

layout(push_constant) uniform Step {
  uint count;
  mat3 turn;
  float seconds;
};

void main() {
  uint i = gl_GlobalInvocationID.x;
  if (i < count) {
    particles[i].velocity = turn * particles[i].velocity;
    particles[i].position += particles[i].velocity * seconds;
    particles[i].steps += 1;
  }
}
