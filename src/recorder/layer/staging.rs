//! The layer's own memory, which the device copies resources to and the host reads.

use std::sync::{Arc, Weak};

use ash::vk::{self, MemoryPropertyFlags as Properties};

const CHUNK_BYTES: u64 = 4 << 20;
/// Of all chunks at once.
const MOST_BYTES: u64 = 512 << 20;
/// A multiple of the size of every texel.
const ALIGNMENT: u64 = 96;

struct Chunk {
    calls: Arc<ash::Device>,
    buffer: vk::Buffer,
    memory: vk::DeviceMemory,
    /// The address of its mapping.
    start: usize,
    size: u64,
}

impl Drop for Chunk {
    fn drop(&mut self) {
        // SAFETY: every command buffer that names it holds a piece of it.
        unsafe {
            self.calls.destroy_buffer(self.buffer, None);
            self.calls.free_memory(self.memory, None);
        }
    }
}

pub struct Piece {
    chunk: Arc<Chunk>,
    pub offset: u64,
    pub size: u64,
}

impl Piece {
    pub fn buffer(&self) -> vk::Buffer {
        self.chunk.buffer
    }

    /// The device must have finished with it.
    pub unsafe fn bytes(&self) -> &[u8] {
        std::slice::from_raw_parts(
            (self.chunk.start + self.offset as usize) as *const u8,
            self.size as usize,
        )
    }
}

pub struct Staging {
    calls: Arc<ash::Device>,
    properties: vk::PhysicalDeviceMemoryProperties,
    /// With how much of it is taken.
    current: Option<(Arc<Chunk>, u64)>,
    all: Vec<Weak<Chunk>>,
}

impl Staging {
    pub fn new(calls: Arc<ash::Device>, properties: vk::PhysicalDeviceMemoryProperties) -> Self {
        Self {
            calls,
            properties,
            current: None,
            all: Vec::new(),
        }
    }

    /// `None` if there is no room.
    pub unsafe fn take(&mut self, size: u64) -> Option<Piece> {
        if self
            .current
            .as_ref()
            .is_none_or(|(chunk, taken)| taken + size > chunk.size)
        {
            self.current = None;
            self.current = Some((self.chunk(size.max(CHUNK_BYTES))?, 0));
        }
        let (chunk, taken) = self.current.as_mut()?;
        let piece = Piece {
            chunk: chunk.clone(),
            offset: *taken,
            size,
        };
        *taken = (*taken + size).next_multiple_of(ALIGNMENT);
        Some(piece)
    }

    unsafe fn chunk(&mut self, size: u64) -> Option<Arc<Chunk>> {
        self.all.retain(|chunk| chunk.strong_count() > 0);
        if self
            .all
            .iter()
            .filter_map(Weak::upgrade)
            .map(|chunk| chunk.size)
            .sum::<u64>()
            + size
            > MOST_BYTES
        {
            return None;
        }
        let calls = &self.calls;
        let buffer = calls
            .create_buffer(
                &vk::BufferCreateInfo::default()
                    .size(size)
                    .usage(vk::BufferUsageFlags::TRANSFER_DST),
                None,
            )
            .ok()?;
        let mut chunk = Chunk {
            calls: calls.clone(),
            buffer,
            memory: vk::DeviceMemory::null(),
            start: 0,
            size,
        };
        let needs = calls.get_buffer_memory_requirements(buffer);
        let types = self.properties.memory_types_as_slice();
        let with = |flags| {
            (0..types.len()).find(|&number| {
                needs.memory_type_bits & 1 << number != 0
                    && types[number].property_flags.contains(flags)
            })
        };
        let visible = Properties::HOST_VISIBLE | Properties::HOST_COHERENT;
        let number = with(visible | Properties::HOST_CACHED).or_else(|| with(visible))?;
        chunk.memory = calls
            .allocate_memory(
                &vk::MemoryAllocateInfo::default()
                    .allocation_size(needs.size)
                    .memory_type_index(number as u32),
                None,
            )
            .ok()?;
        calls.bind_buffer_memory(buffer, chunk.memory, 0).ok()?;
        chunk.start = calls
            .map_memory(chunk.memory, 0, vk::WHOLE_SIZE, Default::default())
            .ok()? as usize;
        let chunk = Arc::new(chunk);
        self.all.push(Arc::downgrade(&chunk));
        Some(chunk)
    }
}
