//! Starting a program on Windows.

use std::io::{self, Cursor, ErrorKind, Read, Write};
use std::os::windows::io::{AsRawHandle, HandleOrNull, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::process::{Child, Command};
use std::ptr::null;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;

use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE,
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JobObjectExtendedLimitInformation, SetInformationJobObject,
};
use windows_sys::Win32::System::Threading::CREATE_NEW_PROCESS_GROUP;

use super::POLL_INTERVAL;

/// Pipes have no timeouts, so a thread serves each.
pub struct Channel {
    to_write: Sender<Vec<u8>>,
    read: Receiver<Vec<u8>>,
    block: Cursor<Vec<u8>>,
}

impl Read for Channel {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.block.position() == self.block.get_ref().len() as u64 {
            match self.read.recv_timeout(POLL_INTERVAL) {
                Ok(block) => self.block = Cursor::new(block),
                Err(RecvTimeoutError::Timeout) => return Err(ErrorKind::TimedOut.into()),
                Err(RecvTimeoutError::Disconnected) => return Ok(0),
            }
        }
        self.block.read(buffer)
    }
}

impl Write for Channel {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.to_write.send(bytes.to_vec()).map(|()| bytes.len()).map_err(|_| ErrorKind::BrokenPipe.into())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A job object. Windows ends the program and its children when it closes: when we drop it or die.
pub struct Group(OwnedHandle);

impl Group {
    fn of(child: &Child) -> io::Result<Self> {
        // SAFETY: both arguments may be null, and the result is null or a handle that nothing else owns.
        let job = unsafe { HandleOrNull::from_raw_handle(CreateJobObjectW(null(), null())) };
        let group = Self(job.try_into().map_err(|_| io::Error::last_os_error())?);
        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
        let (job, size) = (group.0.as_raw_handle(), size_of_val(&limits) as u32);
        // SAFETY: both handles are open, and the pointer and size are those of the structure named.
        let succeeded = unsafe {
            SetInformationJobObject(job, JobObjectExtendedLimitInformation, (&raw const limits).cast(), size)
                != 0
                && AssignProcessToJobObject(job, child.as_raw_handle()) != 0
        };
        if succeeded { Ok(group) } else { Err(io::Error::last_os_error()) }
    }
}

pub fn spawn(command: &mut Command) -> io::Result<(Child, Channel, Group)> {
    let ((their_input, mut input), (mut output, their_output)) = (io::pipe()?, io::pipe()?);
    // In a group of its own it does not get our Ctrl-C.
    let mut child =
        command.creation_flags(CREATE_NEW_PROCESS_GROUP).stdin(their_input).stdout(their_output).spawn()?;
    let group = Group::of(&child).inspect_err(|_| drop(child.kill()))?;
    // The bound holds back a program that floods us.
    let ((to_write, unwritten), (blocks, read)) = (mpsc::channel::<Vec<u8>>(), mpsc::sync_channel(1));
    thread::spawn(move || unwritten.iter().try_for_each(|bytes| input.write_all(&bytes)));
    thread::spawn(move || {
        let mut block = [0; 8192];
        while let Ok(length @ 1..) = output.read(&mut block)
            && blocks.send(block[..length].to_vec()).is_ok()
        {}
    });
    Ok((child, Channel { to_write, read, block: Cursor::default() }, group))
}
